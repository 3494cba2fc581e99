// Code generated from sum.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: d0359134f43023ffe9bdb4eeda3623848846156efe3b9865ec8526de59a49e1c

//go:build !cpuonly

package spmm

import _ "embed"

//go:embed sum.fatbin
var sumFatbin []byte

//go:embed sum.ptx.zst
var sumPTX []byte

func init() { sumKernels.Fatbin, sumKernels.PTX = sumFatbin, sumPTX }
