// Code generated from sample.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 05913ae574c0f4fef11334186aed8163408ade056ff889650044edfbe5881c98

//go:build !cpuonly

package sample

import _ "embed"

//go:embed sample.fatbin
var sampleFatbin []byte

//go:embed sample.ptx.zst
var samplePTX []byte

func init() { sampleKernels.Fatbin, sampleKernels.PTX = sampleFatbin, samplePTX }
