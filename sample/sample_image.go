// Code generated from sample.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 4226c802d19294fdea7aedb44ca72388ac2cb484d815527589a3a84ffc4f2626

//go:build !cpuonly

package sample

import _ "embed"

//go:embed sample.fatbin
var sampleFatbin []byte

//go:embed sample.ptx.zst
var samplePTX []byte

func init() { sampleKernels.Fatbin, sampleKernels.PTX = sampleFatbin, samplePTX }
