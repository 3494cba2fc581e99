// Code generated from sum.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: a9dc96a794a6b911c05a045f75614cb64f2ba8092660707812dfdfc13cbce5a2

//go:build !cpuonly

package spmm

import _ "embed"

//go:embed sum.fatbin
var sumFatbin []byte

//go:embed sum.ptx.zst
var sumPTX []byte

func init() { sumKernels.Fatbin, sumKernels.PTX = sumFatbin, sumPTX }
