// Code generated from rows.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 049a25ba3c23213a66a65898e219e1f64aeb5be4ee783d64c0a41ce745ac633d

//go:build !cpuonly

package csr

import _ "embed"

//go:embed rows.fatbin
var rowsImage []byte

func init() { rowsKernels.Image = rowsImage }
