// Code generated from transpose.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 93cbe92c50d05e185c40b094fcccc10fe41e065b2cc6d6f1eb21624989f0a86a

//go:build !cpuonly

package pointwise

import _ "embed"

//go:embed transpose.fatbin
var transposeImage []byte

func init() { transposeKernels.Image = transposeImage }
