// Code generated from norm.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: acd587bc74062a6d6ebe314783a24f34d0dbf969ac10f1d651b7dd026a01bc9c

//go:build !cpuonly

package blas

import _ "embed"

//go:embed norm.fatbin
var normFatbin []byte

//go:embed norm.ptx.zst
var normPTX []byte

func init() { normKernels.Fatbin, normKernels.PTX = normFatbin, normPTX }
