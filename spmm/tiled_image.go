// Code generated from tiled.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: e63ed7f1cc0ab559977f98632d9335e983a1c634d3d8fc516fa3ec65c10f6a6c

//go:build !cpuonly

package spmm

import _ "embed"

//go:embed tiled.fatbin
var tiledFatbin []byte

//go:embed tiled.ptx.zst
var tiledPTX []byte

func init() { tiledKernels.Fatbin, tiledKernels.PTX = tiledFatbin, tiledPTX }
