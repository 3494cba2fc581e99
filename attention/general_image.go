// Code generated from general.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: fa5ed83aa120c122f2e9f0f17aa9a4018de0ca1cf00259c4fa158f2af04fa429

//go:build !cpuonly

package attention

import _ "embed"

//go:embed general.fatbin
var generalFatbin []byte

//go:embed general.ptx.zst
var generalPTX []byte

func init() { generalKernels.Fatbin, generalKernels.PTX = generalFatbin, generalPTX }
