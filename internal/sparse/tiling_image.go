// Code generated from tiling.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: b4e0478adcfc9158765c2695228f35d5f588c6799b2246d3a4e47641cecfc5c2

//go:build !cpuonly

package sparse

import _ "embed"

//go:embed tiling.fatbin
var tilingFatbin []byte

//go:embed tiling.ptx.zst
var tilingPTX []byte

func init() { tilingKernels.Fatbin, tilingKernels.PTX = tilingFatbin, tilingPTX }
