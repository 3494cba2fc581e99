// Code generated from bands.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: f1d6f79caea5725f15b1bb7382b2c6a321835153683170a560e1e05a5dc10673

//go:build !cpuonly

package entrywise

import _ "embed"

//go:embed bands.fatbin
var bandsFatbin []byte

//go:embed bands.ptx.zst
var bandsPTX []byte

func init() { bandsKernels.Fatbin, bandsKernels.PTX = bandsFatbin, bandsPTX }
