// Code generated from index.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 69547b0d85733eba953b8a7fdd60456511998dc22da5880e7e064595ce270882

//go:build !cpuonly

package indexing

import _ "embed"

//go:embed index.fatbin
var indexFatbin []byte

//go:embed index.ptx.zst
var indexPTX []byte

func init() { indexKernels.Fatbin, indexKernels.PTX = indexFatbin, indexPTX }
