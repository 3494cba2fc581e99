// Code generated from map.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 9522798827d3545d14756bee18fb0aa36afed14b6fb69d5a8273ef7b3683ed2a

//go:build !cpuonly

package pointwise

import _ "embed"

//go:embed map.ptx.zst
var mapPTX []byte

func init() { mapKernels.PTX = mapPTX }
