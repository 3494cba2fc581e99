// Code generated from tiled.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: ff77ffb57d7d4e8c50999992bb8569c928b78775b8e8f6b8f6b75f950087b56a

//go:build !cpuonly

package spmm

import _ "embed"

//go:embed tiled.fatbin
var tiledFatbin []byte

//go:embed tiled.ptx.zst
var tiledPTX []byte

func init() { tiledKernels.Fatbin, tiledKernels.PTX = tiledFatbin, tiledPTX }
