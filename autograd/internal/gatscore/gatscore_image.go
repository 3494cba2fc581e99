// Code generated from gatscore.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: f039d2c87b8f3323e3f3e4bc44f1dd2d49e0d03f955916c444095e09b00da220

//go:build !cpuonly

package gatscore

import _ "embed"

//go:embed gatscore.fatbin
var gatscoreFatbin []byte

//go:embed gatscore.ptx.zst
var gatscorePTX []byte

func init() { gatscoreKernels.Fatbin, gatscoreKernels.PTX = gatscoreFatbin, gatscorePTX }
