// Code generated from mirror.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 5e479e9a12cb6131c922772357eaed5eb80402523452527885de7fa483f06083

//go:build !cpuonly

package sparse

import _ "embed"

//go:embed mirror.fatbin
var mirrorImage []byte

func init() { mirrorKernels.Image = mirrorImage }
