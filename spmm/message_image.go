// Code generated from message.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 68a9c8e553d0426332c7e0823cc9de88ded9822ff12223ceb7cb655b1b83ffc6

//go:build !cpuonly

package spmm

import _ "embed"

//go:embed message.fatbin
var messageFatbin []byte

//go:embed message.ptx.zst
var messagePTX []byte

func init() { messageKernels.Fatbin, messageKernels.PTX = messageFatbin, messagePTX }
