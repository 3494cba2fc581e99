// Code generated from plain.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 95c18bd259b9c305037c9c11ce80e40c10696bdd5e3cc5aa8a6113c3806177f1

//go:build !cpuonly

package spmm

import _ "embed"

//go:embed plain.fatbin
var plainFatbin []byte

//go:embed plain.ptx.zst
var plainPTX []byte

func init() { plainKernels.Fatbin, plainKernels.PTX = plainFatbin, plainPTX }
