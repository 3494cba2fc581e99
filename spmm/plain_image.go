// Code generated from plain.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 49c9e1d15800f83bd7a47771a73d1f40986b87a71a628e7acf9a5d6c0d30d2f8

//go:build !cpuonly

package spmm

import _ "embed"

//go:embed plain.fatbin
var plainFatbin []byte

//go:embed plain.ptx.zst
var plainPTX []byte

func init() { plainKernels.Fatbin, plainKernels.PTX = plainFatbin, plainPTX }
