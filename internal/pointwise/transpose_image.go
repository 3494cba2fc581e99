// Code generated from transpose.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: c71d2f5a0be6a989bf02ef87db284333ebe9cf7532477cbd8d7407adb40d5602

//go:build !cpuonly

package pointwise

import _ "embed"

//go:embed transpose.fatbin
var transposeImage []byte

func init() { transposeKernels.Image = transposeImage }
