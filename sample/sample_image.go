// Code generated from sample.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: e5c2a5d78cd4e41daff7248bca37545e7105799142651128a6ee2d2fade79162

//go:build !cpuonly

package sample

import _ "embed"

//go:embed sample.fatbin
var sampleFatbin []byte

//go:embed sample.ptx.zst
var samplePTX []byte

func init() { sampleKernels.Fatbin, sampleKernels.PTX = sampleFatbin, samplePTX }
