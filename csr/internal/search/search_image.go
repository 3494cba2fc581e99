// Code generated from search.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: b93449059df522569f9b6487e3d69b1b905e5e2c95f30716ebf0a1e7fb16fed4

//go:build !cpuonly

package search

import _ "embed"

//go:embed search.fatbin
var searchFatbin []byte

//go:embed search.ptx.zst
var searchPTX []byte

func init() { searchKernels.Fatbin, searchKernels.PTX = searchFatbin, searchPTX }
