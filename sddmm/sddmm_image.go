// Code generated from sddmm.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: b4fc59dd7a23788c43a7432d55f87cd158a290c66bb0555b7d6124a8fd1d1256

//go:build !cpuonly

package sddmm

import _ "embed"

//go:embed sddmm.fatbin
var sddmmFatbin []byte

//go:embed sddmm.ptx.zst
var sddmmPTX []byte

func init() { sddmmKernels.Fatbin, sddmmKernels.PTX = sddmmFatbin, sddmmPTX }
