// Code generated from decode.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 42a24318b206787ccf22395ebcdf3b61071873f1d0a41159a360e6b45c935aeb

//go:build !cpuonly

package decode

import _ "embed"

//go:embed decode.fatbin
var decodeFatbin []byte

//go:embed decode.ptx.zst
var decodePTX []byte

func init() { decodeKernels.Fatbin, decodeKernels.PTX = decodeFatbin, decodePTX }
