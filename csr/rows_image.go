// Code generated from rows.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: fb8c8787973b8d4d9fd1bc6b258741f1b002381b1e30566b30407bdb28c55e4f

//go:build !cpuonly

package csr

import _ "embed"

//go:embed rows.fatbin
var rowsFatbin []byte

//go:embed rows.ptx.zst
var rowsPTX []byte

func init() { rowsKernels.Fatbin, rowsKernels.PTX = rowsFatbin, rowsPTX }
