// Code generated from sum.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: cc8e91005a2e10178863fb2d56207646b07965a541f24b499d3c027d07309aac

//go:build !cpuonly

package spmm

import _ "embed"

//go:embed sum.fatbin
var sumFatbin []byte

//go:embed sum.ptx.zst
var sumPTX []byte

func init() { sumKernels.Fatbin, sumKernels.PTX = sumFatbin, sumPTX }
