// Code generated from general.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 262d519d75916e1b7af8a6930fd63d497514982af871c77dd0900cc37bbc87c0

//go:build !cpuonly

package tensorcore

import _ "embed"

//go:embed general.fatbin
var generalFatbin []byte

//go:embed general.ptx.zst
var generalPTX []byte

func init() { generalKernels.Fatbin, generalKernels.PTX = generalFatbin, generalPTX }
