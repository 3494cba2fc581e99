// Code generated from sddmm.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 5694e2215ad791bbf45c81c0a802e7616a24a7aedd7b86d94a33fff662fe6993

//go:build !cpuonly

package sddmm

import _ "embed"

//go:embed sddmm.fatbin
var sddmmFatbin []byte

//go:embed sddmm.ptx.zst
var sddmmPTX []byte

func init() { sddmmKernels.Fatbin, sddmmKernels.PTX = sddmmFatbin, sddmmPTX }
