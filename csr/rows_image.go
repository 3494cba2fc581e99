// Code generated from rows.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: fa821f15ba1fe6cb66d9132e003bb6ffe7a356237385c8e13ba60f9128d15c0d

//go:build !cpuonly

package csr

import _ "embed"

//go:embed rows.fatbin
var rowsFatbin []byte

//go:embed rows.ptx.zst
var rowsPTX []byte

func init() { rowsKernels.Fatbin, rowsKernels.PTX = rowsFatbin, rowsPTX }
