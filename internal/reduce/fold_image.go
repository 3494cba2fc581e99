// Code generated from fold.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: c73b9870f675c4b90712b7c1822e8cf63755d5daa30162091f761e79aa10e2fb

//go:build !cpuonly

package reduce

import _ "embed"

//go:embed fold.fatbin
var foldImage []byte

func init() { foldKernels.Image = foldImage }
