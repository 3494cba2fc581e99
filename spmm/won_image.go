// Code generated from won.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 593e71ec89ee06861647b766de8855d075e1501205d4d36fab061f16964b09e1

//go:build !cpuonly

package spmm

import _ "embed"

//go:embed won.fatbin
var wonFatbin []byte

//go:embed won.ptx.zst
var wonPTX []byte

func init() { wonKernels.Fatbin, wonKernels.PTX = wonFatbin, wonPTX }
