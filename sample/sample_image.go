// Code generated from sample.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: ebb4e020a8932936685020faef6908fdd98b777aa1767048a3519fd02bf630f8

//go:build !cpuonly

package sample

import _ "embed"

//go:embed sample.fatbin
var sampleImage []byte

func init() { sampleKernels.Image = sampleImage }
