// Code generated from softmax.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 88b0e528017f95efa5ccc76dd682e2ad1a95dda3dc23ef7d0ad8fc2e0f3219ce

//go:build !cpuonly

package reduce

import _ "embed"

//go:embed softmax.fatbin
var softmaxFatbin []byte

//go:embed softmax.ptx.zst
var softmaxPTX []byte

func init() { softmaxKernels.Fatbin, softmaxKernels.PTX = softmaxFatbin, softmaxPTX }
