// Code generated from rows.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 1590052c401533609e95b3fed7f891fe3814b2d630b104dfede2640d850cdfe6

//go:build !cpuonly

package csr

import _ "embed"

//go:embed rows.fatbin
var rowsFatbin []byte

//go:embed rows.ptx.zst
var rowsPTX []byte

func init() { rowsKernels.Fatbin, rowsKernels.PTX = rowsFatbin, rowsPTX }
