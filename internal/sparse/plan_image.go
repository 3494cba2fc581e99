// Code generated from plan.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 3dffe2f3bcf844dc31a8fe24298dc7fe606b47b3cd335c08e5d02b9ad08172ce

//go:build !cpuonly

package sparse

import _ "embed"

//go:embed plan.fatbin
var planImage []byte

func init() { planKernels.Image = planImage }
