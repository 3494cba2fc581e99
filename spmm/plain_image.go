// Code generated from plain.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 24e3b0e47d826c6e8ca977a6bfcb56a5fca326f7dabf947c9bed06766682f96c

//go:build !cpuonly

package spmm

import _ "embed"

//go:embed plain.fatbin
var plainFatbin []byte

//go:embed plain.ptx.zst
var plainPTX []byte

func init() { plainKernels.Fatbin, plainKernels.PTX = plainFatbin, plainPTX }
