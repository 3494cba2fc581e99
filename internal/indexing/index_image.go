// Code generated from index.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: ffb479ef01f3507323a49233f9b70f6ab6094021d222a099c0e5959d39f39b13

//go:build !cpuonly

package indexing

import _ "embed"

//go:embed index.fatbin
var indexFatbin []byte

//go:embed index.ptx.zst
var indexPTX []byte

func init() { indexKernels.Fatbin, indexKernels.PTX = indexFatbin, indexPTX }
