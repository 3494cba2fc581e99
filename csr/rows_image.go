// Code generated from rows.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: d6f4c34c3a93a91c80154a2007fa6ae79e6818a4278ef1f5859975d3734677ca

//go:build !cpuonly

package csr

import _ "embed"

//go:embed rows.fatbin
var rowsImage []byte

func init() { rowsKernels.Image = rowsImage }
