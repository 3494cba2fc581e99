// Code generated from gemm.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: ead5c13c5fbeae0f56db1c193e5152f418eeadc9c72b6a27e9df653314a3bd50

//go:build !cpuonly

package blas

import _ "embed"

//go:embed gemm.fatbin
var gemmImage []byte

func init() { gemmKernels.Image = gemmImage }
