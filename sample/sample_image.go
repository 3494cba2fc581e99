// Code generated from sample.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: aab2a3916d1ed65a670b5a5be6c4c671613c743e42275a4c4eb0481001bd2ebe

//go:build !cpuonly

package sample

import _ "embed"

//go:embed sample.fatbin
var sampleFatbin []byte

//go:embed sample.ptx.zst
var samplePTX []byte

func init() { sampleKernels.Fatbin, sampleKernels.PTX = sampleFatbin, samplePTX }
