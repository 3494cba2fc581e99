// Code generated from sddmm.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 5df07151c46efb2feed9621874e0783af6b1255e6554e9f50f26a9da2a0782f0

//go:build !cpuonly

package sddmm

import _ "embed"

//go:embed sddmm.fatbin
var sddmmImage []byte

func init() { sddmmKernels.Image = sddmmImage }
