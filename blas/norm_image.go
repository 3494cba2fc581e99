// Code generated from norm.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 7552d308244bf423f9eda02adddb7b31e889c3d44a0d8ef6908251a15e78ec06

//go:build !cpuonly

package blas

import _ "embed"

//go:embed norm.fatbin
var normFatbin []byte

//go:embed norm.ptx.zst
var normPTX []byte

func init() { normKernels.Fatbin, normKernels.PTX = normFatbin, normPTX }
