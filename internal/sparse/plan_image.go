// Code generated from plan.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 30c4cf953b561a14f3a014010a93f9bfb89d78d30f491b20e53d982b11637972

//go:build !cpuonly

package sparse

import _ "embed"

//go:embed plan.fatbin
var planImage []byte

func init() { planKernels.Image = planImage }
