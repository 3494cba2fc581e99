// Code generated from transpose.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 5dab9fe341decde1bc7ad36745ad0b30a6e11b02d384eba08b5cec0c091654cd

//go:build !cpuonly

package pointwise

import _ "embed"

//go:embed transpose.fatbin
var transposeFatbin []byte

//go:embed transpose.ptx.zst
var transposePTX []byte

func init() { transposeKernels.Fatbin, transposeKernels.PTX = transposeFatbin, transposePTX }
