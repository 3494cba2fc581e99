// Code generated from map.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: fe563b180f40629123317f4ce18e40438cb3ef696aaae35bc2cf2a6ed3cbf213

//go:build !cpuonly

package pointwise

import _ "embed"

//go:embed map.fatbin
var mapFatbin []byte

//go:embed map.ptx.zst
var mapPTX []byte

func init() { mapKernels.Fatbin, mapKernels.PTX = mapFatbin, mapPTX }
