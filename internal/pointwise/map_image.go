// Code generated from map.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 85b3d5e6017df27e6cf61c6efbe542f9de266f1e34e94ba11ae3d384590dae54

//go:build !cpuonly

package pointwise

import _ "embed"

//go:embed map.fatbin
var mapImage []byte

func init() { mapKernels.Image = mapImage }
