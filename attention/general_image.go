// Code generated from general.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: e797cb93c9f56e4a2f2833887077d6991180d81d1bedc2ec43d1f9b8c3e07f02

//go:build !cpuonly

package attention

import _ "embed"

//go:embed general.fatbin
var generalFatbin []byte

//go:embed general.ptx.zst
var generalPTX []byte

func init() { generalKernels.Fatbin, generalKernels.PTX = generalFatbin, generalPTX }
