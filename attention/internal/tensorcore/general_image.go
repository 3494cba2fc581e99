// Code generated from general.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: afe4f9a5c5cd9e12d2d38dd58b30107c90104fe6a49b62e7a12c66189e321dac

//go:build !cpuonly

package tensorcore

import _ "embed"

//go:embed general.fatbin
var generalFatbin []byte

//go:embed general.ptx.zst
var generalPTX []byte

func init() { generalKernels.Fatbin, generalKernels.PTX = generalFatbin, generalPTX }
