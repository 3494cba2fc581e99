// Code generated from grouped.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: caf990a0698982311ca0e47a49ca20e68e157a451daa34ee185740738f6be671

//go:build !cpuonly

package blas

import _ "embed"

//go:embed grouped.fatbin
var groupedImage []byte

func init() { groupedKernels.Image = groupedImage }
