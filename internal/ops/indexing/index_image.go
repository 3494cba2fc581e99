// Code generated from index.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: bc4d1e8603e470d44c663bf2a8adc031b948315ba19c9257a39981c7bdeded1e

//go:build !cpuonly

package indexing

import _ "embed"

//go:embed index.fatbin
var indexFatbin []byte

//go:embed index.ptx.zst
var indexPTX []byte

func init() { indexKernels.Fatbin, indexKernels.PTX = indexFatbin, indexPTX }
