// Code generated from plain.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: cc647ae5c560d1138e10e0122217f6cf3c0e119b9762575dd936876f63f90126

//go:build !cpuonly

package spmm

import _ "embed"

//go:embed plain.fatbin
var plainFatbin []byte

//go:embed plain.ptx.zst
var plainPTX []byte

func init() { plainKernels.Fatbin, plainKernels.PTX = plainFatbin, plainPTX }
