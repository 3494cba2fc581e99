// Code generated from build.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: f7006a5d1aa37bb170fe5e7659fa293499269734c177c85128cf42dbfd51eac2

//go:build !cpuonly

package csr

import _ "embed"

//go:embed build.fatbin
var buildFatbin []byte

//go:embed build.ptx.zst
var buildPTX []byte

func init() { buildKernels.Fatbin, buildKernels.PTX = buildFatbin, buildPTX }
