// Code generated from map.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 0d287d07392d5170094aba7b1036b26583f8b0a37bd82381e8d966217d1f255d

//go:build !cpuonly

package pointwise

import _ "embed"

//go:embed map.fatbin
var mapFatbin []byte

//go:embed map.ptx.zst
var mapPTX []byte

func init() { mapKernels.Fatbin, mapKernels.PTX = mapFatbin, mapPTX }
