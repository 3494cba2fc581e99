// Code generated from join.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 9dd320875d8687ad2ff28f5273172c3576462076332a2855bb3bab7905d5c375

//go:build !cpuonly

package spmm

import _ "embed"

//go:embed join.fatbin
var joinFatbin []byte

//go:embed join.ptx.zst
var joinPTX []byte

func init() { joinKernels.Fatbin, joinKernels.PTX = joinFatbin, joinPTX }
