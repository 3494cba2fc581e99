// Code generated from message.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: fe47a60863ba82e36785269b10d152cdcb53bea5213eed478cfda66d9c978d79

//go:build !cpuonly

package spmm

import _ "embed"

//go:embed message.fatbin
var messageImage []byte

func init() { messageKernels.Image = messageImage }
