// Code generated from sddmm.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 3a70154ca681aab9bd2f8b166cc4e229f67a6366f4bb0afedd75ae2a0ec36f97

//go:build !cpuonly

package sddmm

import _ "embed"

//go:embed sddmm.fatbin
var sddmmFatbin []byte

//go:embed sddmm.ptx.zst
var sddmmPTX []byte

func init() { sddmmKernels.Fatbin, sddmmKernels.PTX = sddmmFatbin, sddmmPTX }
