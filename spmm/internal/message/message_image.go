// Code generated from message.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: ab0e00121f55ef6591e4106e69280e35ec6ce4d166e25da20f42ae6a86ac88c2

//go:build !cpuonly

package message

import _ "embed"

//go:embed message.ptx.zst
var messagePTX []byte

func init() { messageKernels.PTX = messagePTX }
