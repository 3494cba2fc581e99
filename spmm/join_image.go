// Code generated from join.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: acea1f5239504ca730805168a3cfbae00934ec0b0189d7983fc40e90c1961b90

//go:build !cpuonly

package spmm

import _ "embed"

//go:embed join.fatbin
var joinFatbin []byte

//go:embed join.ptx.zst
var joinPTX []byte

func init() { joinKernels.Fatbin, joinKernels.PTX = joinFatbin, joinPTX }
