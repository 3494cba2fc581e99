// Code generated from rows.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 5d70ec5f0a22617d0bd2eb652926231efdce9037f2f7bfbdfeebab89cb0ef434

//go:build !cpuonly

package csr

import _ "embed"

//go:embed rows.fatbin
var rowsFatbin []byte

//go:embed rows.ptx.zst
var rowsPTX []byte

func init() { rowsKernels.Fatbin, rowsKernels.PTX = rowsFatbin, rowsPTX }
