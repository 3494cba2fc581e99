// Code generated from rows.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: cc18870160b59436a2ec05cab68107935bbccef80aa255584b039943e09412b3

//go:build !cpuonly

package csr

import _ "embed"

//go:embed rows.fatbin
var rowsImage []byte

func init() { rowsKernels.Image = rowsImage }
