// Code generated from search.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: be3c58f6f8aa3f23673ddda8eaa6ba9fcc554f48d9af38dbc3e2df2f982eb756

//go:build !cpuonly

package search

import _ "embed"

//go:embed search.fatbin
var searchFatbin []byte

//go:embed search.ptx.zst
var searchPTX []byte

func init() { searchKernels.Fatbin, searchKernels.PTX = searchFatbin, searchPTX }
