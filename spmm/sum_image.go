// Code generated from sum.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 8173f3aaffef7c2d015d95df15d214113399eb19599a8fd72f7bb9e255497c2a

//go:build !cpuonly

package spmm

import _ "embed"

//go:embed sum.fatbin
var sumFatbin []byte

//go:embed sum.ptx.zst
var sumPTX []byte

func init() { sumKernels.Fatbin, sumKernels.PTX = sumFatbin, sumPTX }
