// Code generated from message.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 502a4ee413e685192fc845f80c1c030c654486284e3127ab4a6b1a3ca236e101

//go:build !cpuonly

package spmm

import _ "embed"

//go:embed message.fatbin
var messageImage []byte

func init() { messageKernels.Image = messageImage }
