// Code generated from rotary.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: e5ad4a96a11af8d08b22ef27df6279a33724d1b0615be55dffabb6be0aaae873

//go:build !cpuonly

package rotary

import _ "embed"

//go:embed rotary.fatbin
var rotaryImage []byte

func init() { rotaryKernels.Image = rotaryImage }
