// Code generated from plain.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: aa41389a5d2c1dea1f9a17c2f3dd269234f5c368b3da666d9a17a9958c602ca7

//go:build !cpuonly

package spmm

import _ "embed"

//go:embed plain.fatbin
var plainImage []byte

func init() { plainKernels.Image = plainImage }
