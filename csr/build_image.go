// Code generated from build.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 0beaab6df965e2762766aba1f1b3e4518be44213d48366e0a0d8c0b96cf276a0

//go:build !cpuonly

package csr

import _ "embed"

//go:embed build.fatbin
var buildFatbin []byte

//go:embed build.ptx.zst
var buildPTX []byte

func init() { buildKernels.Fatbin, buildKernels.PTX = buildFatbin, buildPTX }
