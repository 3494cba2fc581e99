// Code generated from sample.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 954bf73fdfb34b9d87e45e5c5bcc74686272ecd03a3a012bf3e7a2fcaad55a2c

//go:build !cpuonly

package sample

import _ "embed"

//go:embed sample.fatbin
var sampleFatbin []byte

//go:embed sample.ptx.zst
var samplePTX []byte

func init() { sampleKernels.Fatbin, sampleKernels.PTX = sampleFatbin, samplePTX }
