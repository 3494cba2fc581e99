// Code generated from softmax.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: cb28f0d5d9b2881c85dff3691282397da0f504cdc6df6323a858d76c198f7011

//go:build !cpuonly

package reduce

import _ "embed"

//go:embed softmax.fatbin
var softmaxFatbin []byte

//go:embed softmax.ptx.zst
var softmaxPTX []byte

func init() { softmaxKernels.Fatbin, softmaxKernels.PTX = softmaxFatbin, softmaxPTX }
