// Code generated from sddmm.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: d49447be1161833478178c9d73989a39db72fe61212c5d74c5b8ac972900d74c

//go:build !cpuonly

package sddmm

import _ "embed"

//go:embed sddmm.fatbin
var sddmmFatbin []byte

//go:embed sddmm.ptx.zst
var sddmmPTX []byte

func init() { sddmmKernels.Fatbin, sddmmKernels.PTX = sddmmFatbin, sddmmPTX }
