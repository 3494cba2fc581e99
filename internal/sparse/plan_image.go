// Code generated from plan.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 0e2f65c59bf08e57b66d2d9316449aac2483e48b54bcef6f2fd7c3345c03dfb8

//go:build !cpuonly

package sparse

import _ "embed"

//go:embed plan.fatbin
var planImage []byte

func init() { planKernels.Image = planImage }
