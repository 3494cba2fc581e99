// Code generated from message.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 743b032446d9712a44d0a6a0ad748623dd812746b46839119ad8e4717cdba894

//go:build !cpuonly

package message

import _ "embed"

//go:embed message.ptx.zst
var messagePTX []byte

func init() { messageKernels.PTX = messagePTX }
