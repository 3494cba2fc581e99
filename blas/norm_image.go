// Code generated from norm.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 51d68559101f644f55e2feb3035eaf8f58feac483b1991ed0eb7debf60e99718

//go:build !cpuonly

package blas

import _ "embed"

//go:embed norm.fatbin
var normImage []byte

func init() { normKernels.Image = normImage }
