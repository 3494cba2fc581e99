// Code generated from tiling.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 8194c4b11c5d558c0eb6e9faf32184eb214b75a8987371ab3eef9a454ca75117

//go:build !cpuonly

package sparse

import _ "embed"

//go:embed tiling.fatbin
var tilingFatbin []byte

//go:embed tiling.ptx.zst
var tilingPTX []byte

func init() { tilingKernels.Fatbin, tilingKernels.PTX = tilingFatbin, tilingPTX }
