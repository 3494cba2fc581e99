// Code generated from plan.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 7fbab33f176d6da6e5eb156a0a1c1119d5b75051d9086832bce7d58399d34926

//go:build !cpuonly

package sparse

import _ "embed"

//go:embed plan.fatbin
var planImage []byte

func init() { planKernels.Image = planImage }
