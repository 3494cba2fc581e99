// Code generated from forward.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 4df6f5b369a6c7ea1575d516266669060909c1000364981c9d36905135649c01

//go:build !cpuonly

package flash

import _ "embed"

//go:embed forward.fatbin
var forwardFatbin []byte

//go:embed forward.ptx.zst
var forwardPTX []byte

func init() { forwardKernels.Fatbin, forwardKernels.PTX = forwardFatbin, forwardPTX }
