// Code generated from triangle.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 239f6877c6e82b4af1d5eabc202c07ba071e5e4e609020bb3b1a6f2f27791140

//go:build !cpuonly

package blas

import _ "embed"

//go:embed triangle.fatbin
var triangleFatbin []byte

//go:embed triangle.ptx.zst
var trianglePTX []byte

func init() { triangleKernels.Fatbin, triangleKernels.PTX = triangleFatbin, trianglePTX }
