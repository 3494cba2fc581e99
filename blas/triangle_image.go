// Code generated from triangle.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 7f646568e958f69ad15e45186624da979efcf937d096807427f10b022d341381

//go:build !cpuonly

package blas

import _ "embed"

//go:embed triangle.fatbin
var triangleFatbin []byte

//go:embed triangle.ptx.zst
var trianglePTX []byte

func init() { triangleKernels.Fatbin, triangleKernels.PTX = triangleFatbin, trianglePTX }
