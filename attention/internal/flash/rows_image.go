// Code generated from rows.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 66f2c43baedf398f4cd6e372941a4bfc6c32c26f49be9d090041c2b4680ce917

//go:build !cpuonly

package flash

import _ "embed"

//go:embed rows.fatbin
var rowsFatbin []byte

//go:embed rows.ptx.zst
var rowsPTX []byte

func init() { rowsKernels.Fatbin, rowsKernels.PTX = rowsFatbin, rowsPTX }
