// Code generated from sample.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: c957e108e0c9a104d0eec40ded4043d6a0f643642067fb341604920449d001f9

//go:build !cpuonly

package sample

import _ "embed"

//go:embed sample.fatbin
var sampleFatbin []byte

//go:embed sample.ptx.zst
var samplePTX []byte

func init() { sampleKernels.Fatbin, sampleKernels.PTX = sampleFatbin, samplePTX }
