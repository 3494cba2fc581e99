// Code generated from map.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 308aebfcd0b0adc68e4f6136e6decc8948b981026a497a7414a64c150278e432

//go:build !cpuonly

package pointwise

import _ "embed"

//go:embed map.fatbin
var mapFatbin []byte

//go:embed map.ptx.zst
var mapPTX []byte

func init() { mapKernels.Fatbin, mapKernels.PTX = mapFatbin, mapPTX }
