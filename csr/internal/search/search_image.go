// Code generated from search.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 8134ac3cb0312bba6a82805caa3fc0962f9f8550c36a00d1c1e2f583362fd708

//go:build !cpuonly

package search

import _ "embed"

//go:embed search.fatbin
var searchFatbin []byte

//go:embed search.ptx.zst
var searchPTX []byte

func init() { searchKernels.Fatbin, searchKernels.PTX = searchFatbin, searchPTX }
