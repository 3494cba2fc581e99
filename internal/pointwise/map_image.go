// Code generated from map.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 16ce098c915c18d13d6463df70a22dd252612bdcd6da86ba970b60bfa704f853

//go:build !cpuonly

package pointwise

import _ "embed"

//go:embed map.fatbin
var mapFatbin []byte

//go:embed map.ptx.zst
var mapPTX []byte

func init() { mapKernels.Fatbin, mapKernels.PTX = mapFatbin, mapPTX }
