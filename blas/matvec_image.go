// Code generated from matvec.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: a17d554b1f5c66b2c4b2d60d373e4546be47a987a1fced0e93df9aee851f9751

//go:build !cpuonly

package blas

import _ "embed"

//go:embed matvec.fatbin
var matvecFatbin []byte

//go:embed matvec.ptx.zst
var matvecPTX []byte

func init() { matvecKernels.Fatbin, matvecKernels.PTX = matvecFatbin, matvecPTX }
