// Code generated from draw.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: d574793e1e866801493a43f5df96cf322bef6b1affafa8dd4fafefc34589ce81

//go:build !cpuonly

package philox

import _ "embed"

//go:embed draw.fatbin
var drawFatbin []byte

//go:embed draw.ptx.zst
var drawPTX []byte

func init() { drawKernels.Fatbin, drawKernels.PTX = drawFatbin, drawPTX }
