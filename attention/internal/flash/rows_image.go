// Code generated from rows.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 7d2b4c6c1ac0bc5a0256bca8516e3ebd0886b8a06c75f748b54f7b6b4f80d973

//go:build !cpuonly

package flash

import _ "embed"

//go:embed rows.fatbin
var rowsFatbin []byte

//go:embed rows.ptx.zst
var rowsPTX []byte

func init() { rowsKernels.Fatbin, rowsKernels.PTX = rowsFatbin, rowsPTX }
