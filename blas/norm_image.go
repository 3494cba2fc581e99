// Code generated from norm.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 4b0d2a4b33113f354880e7041812791ce38fc6fc3cf348775a38aff32b9231e5

//go:build !cpuonly

package blas

import _ "embed"

//go:embed norm.fatbin
var normFatbin []byte

//go:embed norm.ptx.zst
var normPTX []byte

func init() { normKernels.Fatbin, normKernels.PTX = normFatbin, normPTX }
