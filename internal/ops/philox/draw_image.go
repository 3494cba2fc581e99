// Code generated from draw.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: fb7543be8048a3fd6cfcc91eb409f2b615ccf22af531775d5d0ff202b6289d51

//go:build !cpuonly

package philox

import _ "embed"

//go:embed draw.fatbin
var drawFatbin []byte

//go:embed draw.ptx.zst
var drawPTX []byte

func init() { drawKernels.Fatbin, drawKernels.PTX = drawFatbin, drawPTX }
