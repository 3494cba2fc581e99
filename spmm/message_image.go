// Code generated from message.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 21ee59e84bf21cbf41f077460d45e2e5a7370c2a020907970a02f26e1de16ef8

//go:build !cpuonly

package spmm

import _ "embed"

//go:embed message.fatbin
var messageImage []byte

func init() { messageKernels.Image = messageImage }
