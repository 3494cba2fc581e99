// Code generated from matvec.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 1c439d965d6e59dfd96783e90c4483144b870d48e13050a54fa71c9e8b503a16

//go:build !cpuonly

package blas

import _ "embed"

//go:embed matvec.fatbin
var matvecFatbin []byte

//go:embed matvec.ptx.zst
var matvecPTX []byte

func init() { matvecKernels.Fatbin, matvecKernels.PTX = matvecFatbin, matvecPTX }
