// Code generated from message.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 756c2d52192f40d2fbfaad37ca25b0349cf774fcbede406980847dce81225138

//go:build !cpuonly

package spmm

import _ "embed"

//go:embed message.fatbin
var messageImage []byte

func init() { messageKernels.Image = messageImage }
