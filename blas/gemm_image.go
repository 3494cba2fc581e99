// Code generated from gemm.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 284aaac7341537389c7e2145d3494de4f7ebefabf4b17ec6da69c1cb46e42a6d

//go:build !cpuonly

package blas

import _ "embed"

//go:embed gemm.fatbin
var gemmImage []byte

func init() { gemmKernels.Image = gemmImage }
