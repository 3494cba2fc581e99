// Code generated from forward.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 99895d4feb5c053b9cb7c48e9c2cccdd9a6b031dd9318a0e56643a286936bcf2

//go:build !cpuonly

package flash

import _ "embed"

//go:embed forward.fatbin
var forwardFatbin []byte

//go:embed forward.ptx.zst
var forwardPTX []byte

func init() { forwardKernels.Fatbin, forwardKernels.PTX = forwardFatbin, forwardPTX }
