// Code generated from tiled.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 7a424c3b25c2f60a14fb80a62f4e02d188a18c2b5e46cc339d0fe012d9d02fbe

//go:build !cpuonly

package spmm

import _ "embed"

//go:embed tiled.fatbin
var tiledFatbin []byte

//go:embed tiled.ptx.zst
var tiledPTX []byte

func init() { tiledKernels.Fatbin, tiledKernels.PTX = tiledFatbin, tiledPTX }
