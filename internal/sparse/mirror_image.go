// Code generated from mirror.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 3902db541305cf0775e4f3ada91cb141c2728d3f5a1138b87570ed44b7dc4d25

//go:build !cpuonly

package sparse

import _ "embed"

//go:embed mirror.fatbin
var mirrorFatbin []byte

//go:embed mirror.ptx.zst
var mirrorPTX []byte

func init() { mirrorKernels.Fatbin, mirrorKernels.PTX = mirrorFatbin, mirrorPTX }
