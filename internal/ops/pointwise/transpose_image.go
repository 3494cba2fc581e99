// Code generated from transpose.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: cacd11a6a241f947f2785615cacea2c4a4e086ff5f07a9da2f48287f3339cf88

//go:build !cpuonly

package pointwise

import _ "embed"

//go:embed transpose.fatbin
var transposeFatbin []byte

//go:embed transpose.ptx.zst
var transposePTX []byte

func init() { transposeKernels.Fatbin, transposeKernels.PTX = transposeFatbin, transposePTX }
