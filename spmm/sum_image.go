// Code generated from sum.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 8ae6bdaed769e751b025026cd0b1e9c3a9d7c0bd6f913ebc7df9c4afbce429f6

//go:build !cpuonly

package spmm

import _ "embed"

//go:embed sum.fatbin
var sumImage []byte

func init() { sumKernels.Image = sumImage }
