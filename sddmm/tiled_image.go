// Code generated from tiled.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 9d012f3607672e360991ea101344e4a559688b0a9556dce6dbd804bcca532a53

//go:build !cpuonly

package sddmm

import _ "embed"

//go:embed tiled.fatbin
var tiledFatbin []byte

//go:embed tiled.ptx.zst
var tiledPTX []byte

func init() { tiledKernels.Fatbin, tiledKernels.PTX = tiledFatbin, tiledPTX }
