// Code generated from tiling.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: f7e069b6a775eacde5040c4d1df2c345ac09a1470546cb3a41de47f19ccbf69c

//go:build !cpuonly

package sparse

import _ "embed"

//go:embed tiling.fatbin
var tilingFatbin []byte

//go:embed tiling.ptx.zst
var tilingPTX []byte

func init() { tilingKernels.Fatbin, tilingKernels.PTX = tilingFatbin, tilingPTX }
