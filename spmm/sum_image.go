// Code generated from sum.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: bb728ecccd0d78f80b20cb79ba885c5302a81cc7850d014a565a2934910263cd

//go:build !cpuonly

package spmm

import _ "embed"

//go:embed sum.fatbin
var sumImage []byte

func init() { sumKernels.Image = sumImage }
