// Code generated from build.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 25449c9d01a98e134fad796730697aee4e08f6569c523691801b3fdf2772af64

//go:build !cpuonly

package csr

import _ "embed"

//go:embed build.fatbin
var buildFatbin []byte

//go:embed build.ptx.zst
var buildPTX []byte

func init() { buildKernels.Fatbin, buildKernels.PTX = buildFatbin, buildPTX }
