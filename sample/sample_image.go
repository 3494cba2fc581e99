// Code generated from sample.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 133e1726f0c03130ecd045769bbb973caaadcee3a4cfcbc14e5655204f8cf81d

//go:build !cpuonly

package sample

import _ "embed"

//go:embed sample.fatbin
var sampleImage []byte

func init() { sampleKernels.Image = sampleImage }
