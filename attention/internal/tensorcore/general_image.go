// Code generated from general.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: ba99d8d185630e0568b89bbaf3b7e6af9a55bf838c71de0a0fdd7f8bf0b0bf6f

//go:build !cpuonly

package tensorcore

import _ "embed"

//go:embed general.fatbin
var generalFatbin []byte

//go:embed general.ptx.zst
var generalPTX []byte

func init() { generalKernels.Fatbin, generalKernels.PTX = generalFatbin, generalPTX }
