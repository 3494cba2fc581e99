// Code generated from index.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: bccd36756e459fd05a37719f4e92e85d5b1f2a6fa8f919cd6ef034da0022d8a8

//go:build !cpuonly

package indexing

import _ "embed"

//go:embed index.fatbin
var indexFatbin []byte

//go:embed index.ptx.zst
var indexPTX []byte

func init() { indexKernels.Fatbin, indexKernels.PTX = indexFatbin, indexPTX }
