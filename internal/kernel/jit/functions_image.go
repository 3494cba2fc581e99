// Code generated from functions.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 9d9e3b95d36d8f067d01286791256086655c2187250e5654120363d4849c493d

//go:build !cpuonly

package jit

import _ "embed"

//go:embed functions.ptx.zst
var functionsPTX []byte

func init() { functionsKernels.PTX = functionsPTX }
