// Code generated from sum.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 9336c67e093f5d6c60d8dc6f1a05175b0320efedd0f766030ca543dec7e2b24d

//go:build !cpuonly

package spmm

import _ "embed"

//go:embed sum.fatbin
var sumFatbin []byte

//go:embed sum.ptx.zst
var sumPTX []byte

func init() { sumKernels.Fatbin, sumKernels.PTX = sumFatbin, sumPTX }
