// Code generated from sum.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 8905ee344bd34186bd55b6b4a0460e866207756d643276e429f68de4d0baf580

//go:build !cpuonly

package spmm

import _ "embed"

//go:embed sum.fatbin
var sumFatbin []byte

//go:embed sum.ptx.zst
var sumPTX []byte

func init() { sumKernels.Fatbin, sumKernels.PTX = sumFatbin, sumPTX }
