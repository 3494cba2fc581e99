// Code generated from sum.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 24b4bfd3f43f0503cf80f62a17f9660c06839d68ce9aa78a685b4fd6e3e0df61

//go:build !cpuonly

package spmm

import _ "embed"

//go:embed sum.fatbin
var sumFatbin []byte

//go:embed sum.ptx.zst
var sumPTX []byte

func init() { sumKernels.Fatbin, sumKernels.PTX = sumFatbin, sumPTX }
