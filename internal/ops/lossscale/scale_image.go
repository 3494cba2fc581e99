// Code generated from scale.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: c6e7dd4f3402ac946f3a5d6bab17739774622c11165e2dae52dce150fa37e7e3

//go:build !cpuonly

package lossscale

import _ "embed"

//go:embed scale.fatbin
var scaleFatbin []byte

//go:embed scale.ptx.zst
var scalePTX []byte

func init() { scaleKernels.Fatbin, scaleKernels.PTX = scaleFatbin, scalePTX }
