// Code generated from draw.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 1dca92b6d5bc9b4c79c8e9a30753a0f7254a8786426fc4d8c13824d8ce4f67eb

//go:build !cpuonly

package philox

import _ "embed"

//go:embed draw.fatbin
var drawFatbin []byte

//go:embed draw.ptx.zst
var drawPTX []byte

func init() { drawKernels.Fatbin, drawKernels.PTX = drawFatbin, drawPTX }
