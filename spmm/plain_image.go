// Code generated from plain.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: c11b11a55b249dccf44050dad64f3af9c63f2df2425b3a830f3eec0dddf6be27

//go:build !cpuonly

package spmm

import _ "embed"

//go:embed plain.fatbin
var plainImage []byte

func init() { plainKernels.Image = plainImage }
