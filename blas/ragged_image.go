// Code generated from ragged.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: ae01d8531ac5fea21fab2d1a28ecdf9b8c78e8ebebe83c065b75995f0511b4de

//go:build !cpuonly

package blas

import _ "embed"

//go:embed ragged.fatbin
var raggedFatbin []byte

//go:embed ragged.ptx.zst
var raggedPTX []byte

func init() { raggedKernels.Fatbin, raggedKernels.PTX = raggedFatbin, raggedPTX }
