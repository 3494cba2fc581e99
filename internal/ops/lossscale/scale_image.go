// Code generated from scale.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 53df31cfb59607d01bf46ca93de3a954e078ccf854b5437de9513102e0949b34

//go:build !cpuonly

package lossscale

import _ "embed"

//go:embed scale.fatbin
var scaleFatbin []byte

//go:embed scale.ptx.zst
var scalePTX []byte

func init() { scaleKernels.Fatbin, scaleKernels.PTX = scaleFatbin, scalePTX }
