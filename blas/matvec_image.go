// Code generated from matvec.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 8a1fe601400ce32e1ac6abdb5d9d5c597889fd904c3b37b7b08c8f03159d48a1

//go:build !cpuonly

package blas

import _ "embed"

//go:embed matvec.fatbin
var matvecFatbin []byte

//go:embed matvec.ptx.zst
var matvecPTX []byte

func init() { matvecKernels.Fatbin, matvecKernels.PTX = matvecFatbin, matvecPTX }
