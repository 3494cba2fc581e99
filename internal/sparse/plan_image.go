// Code generated from plan.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 224b6140afc6131e601d3bb0d9681c392eaa9f4dbd148b99e36aac4e6baf4335

//go:build !cpuonly

package sparse

import _ "embed"

//go:embed plan.fatbin
var planImage []byte

func init() { planKernels.Image = planImage }
