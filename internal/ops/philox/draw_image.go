// Code generated from draw.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 9d29350d93122997fb684e1589aba4a72794a62981b56aaba077eca6dd1efbf7

//go:build !cpuonly

package philox

import _ "embed"

//go:embed draw.fatbin
var drawFatbin []byte

//go:embed draw.ptx.zst
var drawPTX []byte

func init() { drawKernels.Fatbin, drawKernels.PTX = drawFatbin, drawPTX }
