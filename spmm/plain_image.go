// Code generated from plain.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 7627217956c0307fbd3438e922045c3025d695100bcf43472dc76b49b5fd1155

//go:build !cpuonly

package spmm

import _ "embed"

//go:embed plain.fatbin
var plainImage []byte

func init() { plainKernels.Image = plainImage }
