// Code generated from grouped.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 3763e4beeeab4c609489eac127d2e308a5fb3cf1c3f692c84fe6f2d4969e6156

//go:build !cpuonly

package blas

import _ "embed"

//go:embed grouped.fatbin
var groupedFatbin []byte

//go:embed grouped.ptx.zst
var groupedPTX []byte

func init() { groupedKernels.Fatbin, groupedKernels.PTX = groupedFatbin, groupedPTX }
