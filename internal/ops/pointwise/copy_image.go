// Code generated from copy.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 3942025f9da6bb36db14f63f5ba84ba9fcc11713a18e803208984780717c8887

//go:build !cpuonly

package pointwise

import _ "embed"

//go:embed copy.fatbin
var copyFatbin []byte

//go:embed copy.ptx.zst
var copyPTX []byte

func init() { copyKernels.Fatbin, copyKernels.PTX = copyFatbin, copyPTX }
