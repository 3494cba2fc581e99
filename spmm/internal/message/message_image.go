// Code generated from message.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 5cc35425f828b58739667584253fa0e9f14e632d3f64efe368935c6c5da8ee7c

//go:build !cpuonly

package message

import _ "embed"

//go:embed message.ptx.zst
var messagePTX []byte

func init() { messageKernels.PTX = messagePTX }
