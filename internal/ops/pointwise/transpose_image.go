// Code generated from transpose.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 92604380da892c941ee2069f996446ce1ad46e41d88b3bc8012fe01448acb652

//go:build !cpuonly

package pointwise

import _ "embed"

//go:embed transpose.fatbin
var transposeFatbin []byte

//go:embed transpose.ptx.zst
var transposePTX []byte

func init() { transposeKernels.Fatbin, transposeKernels.PTX = transposeFatbin, transposePTX }
