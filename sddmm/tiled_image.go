// Code generated from tiled.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: e571b82470d0d1c1504be640b3566dd0d4905b657c2a2fc34d0b9251823ec6e4

//go:build !cpuonly

package sddmm

import _ "embed"

//go:embed tiled.fatbin
var tiledFatbin []byte

//go:embed tiled.ptx.zst
var tiledPTX []byte

func init() { tiledKernels.Fatbin, tiledKernels.PTX = tiledFatbin, tiledPTX }
