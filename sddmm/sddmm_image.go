// Code generated from sddmm.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 2f923d6300c26c52b383422f265a19f546178c88811f636f730a2ccf63e72d2a

//go:build !cpuonly

package sddmm

import _ "embed"

//go:embed sddmm.fatbin
var sddmmFatbin []byte

//go:embed sddmm.ptx.zst
var sddmmPTX []byte

func init() { sddmmKernels.Fatbin, sddmmKernels.PTX = sddmmFatbin, sddmmPTX }
