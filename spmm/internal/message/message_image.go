// Code generated from message.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 85949d800b0300ef82c3675c86ba4df97350e84c6ad651d0a461b6438adb7c1c

//go:build !cpuonly

package message

import _ "embed"

//go:embed message.ptx.zst
var messagePTX []byte

func init() { messageKernels.PTX = messagePTX }
