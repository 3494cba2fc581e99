// Code generated from gemm.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 783ce7cb223350b39767cd6e562526e3369e199572bf29fbb34efc99976f8546

//go:build !cpuonly

package blas

import _ "embed"

//go:embed gemm.fatbin
var gemmFatbin []byte

//go:embed gemm.ptx.zst
var gemmPTX []byte

func init() { gemmKernels.Fatbin, gemmKernels.PTX = gemmFatbin, gemmPTX }
