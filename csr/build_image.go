// Code generated from build.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: cdf3b601d518d627d4dd96e1c2f3887ddfe6ff79e69a761bc51d3b39edfa891e

//go:build !cpuonly

package csr

import _ "embed"

//go:embed build.fatbin
var buildFatbin []byte

//go:embed build.ptx.zst
var buildPTX []byte

func init() { buildKernels.Fatbin, buildKernels.PTX = buildFatbin, buildPTX }
