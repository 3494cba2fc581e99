// Code generated from plain.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 1d0bef8ed79ef6a6897a9bcf09f346ba0eefc927a2b83c871030c1f805c007c0

//go:build !cpuonly

package spmm

import _ "embed"

//go:embed plain.fatbin
var plainFatbin []byte

//go:embed plain.ptx.zst
var plainPTX []byte

func init() { plainKernels.Fatbin, plainKernels.PTX = plainFatbin, plainPTX }
