// Code generated from tiling.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: a75edaf50e51050cd9acfc129b8c5cdfdf3483d69d293a04071837ae00691710

//go:build !cpuonly

package sparse

import _ "embed"

//go:embed tiling.fatbin
var tilingFatbin []byte

//go:embed tiling.ptx.zst
var tilingPTX []byte

func init() { tilingKernels.Fatbin, tilingKernels.PTX = tilingFatbin, tilingPTX }
