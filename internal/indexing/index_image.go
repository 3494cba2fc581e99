// Code generated from index.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 3ef7fbfcdeeff69864ed37363f64fc3421cd083dfd9b0804f986d9232029c070

//go:build !cpuonly

package indexing

import _ "embed"

//go:embed index.fatbin
var indexFatbin []byte

//go:embed index.ptx.zst
var indexPTX []byte

func init() { indexKernels.Fatbin, indexKernels.PTX = indexFatbin, indexPTX }
