// Code generated from grouped.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: f6841a185e9705f51479c7dcd7296159cb5e5ffa51ae09233c6d7292c4226f1b

//go:build !cpuonly

package blas

import _ "embed"

//go:embed grouped.fatbin
var groupedFatbin []byte

//go:embed grouped.ptx.zst
var groupedPTX []byte

func init() { groupedKernels.Fatbin, groupedKernels.PTX = groupedFatbin, groupedPTX }
