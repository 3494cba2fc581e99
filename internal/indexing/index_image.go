// Code generated from index.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: faf438224d41d62639bc911d0b5feeb3015420176ddd42ec010d5b47ac661449

//go:build !cpuonly

package indexing

import _ "embed"

//go:embed index.fatbin
var indexFatbin []byte

//go:embed index.ptx.zst
var indexPTX []byte

func init() { indexKernels.Fatbin, indexKernels.PTX = indexFatbin, indexPTX }
