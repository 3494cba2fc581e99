// Code generated from copy.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 1aba5610e8d0917c73f789b0a9db03fe97c1cf86e8f1c6ebf1051e4a291a7eed

//go:build !cpuonly

package pointwise

import _ "embed"

//go:embed copy.fatbin
var copyFatbin []byte

//go:embed copy.ptx.zst
var copyPTX []byte

func init() { copyKernels.Fatbin, copyKernels.PTX = copyFatbin, copyPTX }
