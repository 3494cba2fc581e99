// Code generated from won.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: b484ebf58f5f392e14ce28dc1b658a140fc8c0474e40d68d20b614bbbb20d9ae

//go:build !cpuonly

package spmm

import _ "embed"

//go:embed won.fatbin
var wonImage []byte

func init() { wonKernels.Image = wonImage }
