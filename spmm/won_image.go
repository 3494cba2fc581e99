// Code generated from won.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: e6e5358c569b11536d24693fa45b70d7066c90196b358a973af944bd9139cbf7

//go:build !cpuonly

package spmm

import _ "embed"

//go:embed won.fatbin
var wonFatbin []byte

//go:embed won.ptx.zst
var wonPTX []byte

func init() { wonKernels.Fatbin, wonKernels.PTX = wonFatbin, wonPTX }
