// Code generated from decode.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 930ed12c32bf836186e68a2183feef92bfaf11253b51b8e092af0b6196867f4e

//go:build !cpuonly

package decode

import _ "embed"

//go:embed decode.fatbin
var decodeFatbin []byte

//go:embed decode.ptx.zst
var decodePTX []byte

func init() { decodeKernels.Fatbin, decodeKernels.PTX = decodeFatbin, decodePTX }
