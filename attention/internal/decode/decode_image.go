// Code generated from decode.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: cbc6f56b5e5b9ab0edc3988ca833992b68353db7dbcf7c5706fee3af5974718e

//go:build !cpuonly

package decode

import _ "embed"

//go:embed decode.fatbin
var decodeFatbin []byte

//go:embed decode.ptx.zst
var decodePTX []byte

func init() { decodeKernels.Fatbin, decodeKernels.PTX = decodeFatbin, decodePTX }
