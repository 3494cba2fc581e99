// Code generated from rows.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 9429c72bd921ddb73cc78b65ce3d62d9104e2a4cd603ca296088bce0c79510fd

//go:build !cpuonly

package csr

import _ "embed"

//go:embed rows.fatbin
var rowsFatbin []byte

//go:embed rows.ptx.zst
var rowsPTX []byte

func init() { rowsKernels.Fatbin, rowsKernels.PTX = rowsFatbin, rowsPTX }
