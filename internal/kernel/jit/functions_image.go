// Code generated from functions.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 195da9f2cfcb88d5ff1d7b761a137e3eb9a2cc34368fc3ad9899c1124a766eb4

//go:build !cpuonly

package jit

import _ "embed"

//go:embed functions.ptx.zst
var functionsPTX []byte

func init() { functionsKernels.PTX = functionsPTX }
