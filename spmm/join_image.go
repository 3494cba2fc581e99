// Code generated from join.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 8c57aa3343ee801d9577a89e943eb61969f705e1e8911259f113619f61229084

//go:build !cpuonly

package spmm

import _ "embed"

//go:embed join.fatbin
var joinFatbin []byte

//go:embed join.ptx.zst
var joinPTX []byte

func init() { joinKernels.Fatbin, joinKernels.PTX = joinFatbin, joinPTX }
