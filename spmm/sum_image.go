// Code generated from sum.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: d22b54a4aaffdd9dc230b49017a7c741c79795da2c1884083c9367bd84ca4709

//go:build !cpuonly

package spmm

import _ "embed"

//go:embed sum.fatbin
var sumImage []byte

func init() { sumKernels.Image = sumImage }
