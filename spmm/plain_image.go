// Code generated from plain.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: fdcbd8a06846aa7e70de6ad63d1c17b020d12155c5a4c76ab6a155f80cf07c13

//go:build !cpuonly

package spmm

import _ "embed"

//go:embed plain.fatbin
var plainFatbin []byte

//go:embed plain.ptx.zst
var plainPTX []byte

func init() { plainKernels.Fatbin, plainKernels.PTX = plainFatbin, plainPTX }
