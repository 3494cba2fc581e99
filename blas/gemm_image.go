// Code generated from gemm.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 9c2bf7cdea4d56a0add0dee281e309daa1c425cb03e6b807a9a0d63f605a9599

//go:build !cpuonly

package blas

import _ "embed"

//go:embed gemm.fatbin
var gemmImage []byte

func init() { gemmKernels.Image = gemmImage }
