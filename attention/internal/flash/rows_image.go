// Code generated from rows.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: acf40c9fa9d2bbc1b6aef5b45370728e9f5c01feff63bc6f57e8e7894811a17a

//go:build !cpuonly

package flash

import _ "embed"

//go:embed rows.fatbin
var rowsFatbin []byte

//go:embed rows.ptx.zst
var rowsPTX []byte

func init() { rowsKernels.Fatbin, rowsKernels.PTX = rowsFatbin, rowsPTX }
