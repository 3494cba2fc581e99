// Code generated from plain.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 805ad34a2a368ceaac2efec2192c3445bc8b9b48a0e83454cb40cb77731a7e7d

//go:build !cpuonly

package spmm

import _ "embed"

//go:embed plain.fatbin
var plainFatbin []byte

//go:embed plain.ptx.zst
var plainPTX []byte

func init() { plainKernels.Fatbin, plainKernels.PTX = plainFatbin, plainPTX }
