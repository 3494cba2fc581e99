// Code generated from gemm.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 26785958cbc97ca559cfcc8ef98146d5018dd83242a15a72423693a121c7bb94

//go:build !cpuonly

package blas

import _ "embed"

//go:embed gemm.fatbin
var gemmImage []byte

func init() { gemmKernels.Image = gemmImage }
