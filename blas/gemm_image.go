// Code generated from gemm.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 47b34d503f20c568c23016b5c3b62474e358513f2bef51faf12dcf17e2d920d0

//go:build !cpuonly

package blas

import _ "embed"

//go:embed gemm.fatbin
var gemmFatbin []byte

//go:embed gemm.ptx.zst
var gemmPTX []byte

func init() { gemmKernels.Fatbin, gemmKernels.PTX = gemmFatbin, gemmPTX }
