// Code generated from rows.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 8f8a04e6c7acb4d4376b4bd0ad27ea43c6dde531b1230c4fa24304d127465f73

//go:build !cpuonly

package csr

import _ "embed"

//go:embed rows.fatbin
var rowsImage []byte

func init() { rowsKernels.Image = rowsImage }
