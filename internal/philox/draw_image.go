// Code generated from draw.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: f3ab1011a30cd52d9c305ba68dbcff0d48b1b1fff21abc1a97909eca9ca34341

//go:build !cpuonly

package philox

import _ "embed"

//go:embed draw.fatbin
var drawFatbin []byte

//go:embed draw.ptx.zst
var drawPTX []byte

func init() { drawKernels.Fatbin, drawKernels.PTX = drawFatbin, drawPTX }
