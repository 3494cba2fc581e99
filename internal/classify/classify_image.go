// Code generated from classify.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 5ae39edb0e650e42665b98988d0739f91513635127890c533e5c0780a01c058f

//go:build !cpuonly

package classify

import _ "embed"

//go:embed classify.fatbin
var classifyImage []byte

func init() { classifyKernels.Image = classifyImage }
