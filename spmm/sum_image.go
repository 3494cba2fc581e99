// Code generated from sum.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 02c4f14fe6e7f25c2dc23b0674e9371626005bed6dc2d252e0beb5af690f0e2a

//go:build !cpuonly

package spmm

import _ "embed"

//go:embed sum.fatbin
var sumImage []byte

func init() { sumKernels.Image = sumImage }
