// Code generated from decode.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 0690f5046caa90c40caa611b7092dcd7ebae57c6d5964d163832fd20e490acb0

//go:build !cpuonly

package decode

import _ "embed"

//go:embed decode.fatbin
var decodeFatbin []byte

//go:embed decode.ptx.zst
var decodePTX []byte

func init() { decodeKernels.Fatbin, decodeKernels.PTX = decodeFatbin, decodePTX }
