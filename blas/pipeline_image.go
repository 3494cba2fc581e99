// Code generated from pipeline.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 40b112df9da144e625f83b38a9a8735ae98e4c0a57b5d81ade3e129a4e0a4579

//go:build !cpuonly

package blas

import _ "embed"

//go:embed pipeline.fatbin
var pipelineFatbin []byte

//go:embed pipeline.ptx.zst
var pipelinePTX []byte

func init() { pipelineKernels.Fatbin, pipelineKernels.PTX = pipelineFatbin, pipelinePTX }
