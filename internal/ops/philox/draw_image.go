// Code generated from draw.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 086b0723ff895716ebedd8c0a7256654948f43c0b2d5d1ac2fbf03d6c1313001

//go:build !cpuonly

package philox

import _ "embed"

//go:embed draw.fatbin
var drawFatbin []byte

//go:embed draw.ptx.zst
var drawPTX []byte

func init() { drawKernels.Fatbin, drawKernels.PTX = drawFatbin, drawPTX }
