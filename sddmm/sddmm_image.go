// Code generated from sddmm.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: fd6904442cce818909bfa8df234f194c1ff18a96ebfdf25f02ff7c3383d932c2

//go:build !cpuonly

package sddmm

import _ "embed"

//go:embed sddmm.fatbin
var sddmmFatbin []byte

//go:embed sddmm.ptx.zst
var sddmmPTX []byte

func init() { sddmmKernels.Fatbin, sddmmKernels.PTX = sddmmFatbin, sddmmPTX }
