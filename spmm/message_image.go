// Code generated from message.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 76a37502a1b1d5ce2e3b21cddca2490ae26aff3d9b7c5dd705e5374f05c31e06

//go:build !cpuonly

package spmm

import _ "embed"

//go:embed message.fatbin
var messageFatbin []byte

//go:embed message.ptx.zst
var messagePTX []byte

func init() { messageKernels.Fatbin, messageKernels.PTX = messageFatbin, messagePTX }
