// Code generated from build.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 1ac9cf12a5244fcf14c6809e1000d053b4c9eacb93295c28846b094e3685c93d

//go:build !cpuonly

package csr

import _ "embed"

//go:embed build.fatbin
var buildFatbin []byte

//go:embed build.ptx.zst
var buildPTX []byte

func init() { buildKernels.Fatbin, buildKernels.PTX = buildFatbin, buildPTX }
