// Code generated from rows.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 0ff830290ea04294c2e9b2dc47527a2dc8e244aef35b0ab0892ca008fae677ba

//go:build !cpuonly

package flash

import _ "embed"

//go:embed rows.fatbin
var rowsFatbin []byte

//go:embed rows.ptx.zst
var rowsPTX []byte

func init() { rowsKernels.Fatbin, rowsKernels.PTX = rowsFatbin, rowsPTX }
