// Code generated from grouped.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 5165e893f4dbb96f8ac95e7b6be9e70e9d7362b19a0033548d1947c9f892e37b

//go:build !cpuonly

package blas

import _ "embed"

//go:embed grouped.fatbin
var groupedFatbin []byte

//go:embed grouped.ptx.zst
var groupedPTX []byte

func init() { groupedKernels.Fatbin, groupedKernels.PTX = groupedFatbin, groupedPTX }
