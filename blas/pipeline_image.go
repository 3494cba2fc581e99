// Code generated from pipeline.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: e29aa97089761e299c6f4f76862f4a62e6dc870158afac1b4c03510256f28edc

//go:build !cpuonly

package blas

import _ "embed"

//go:embed pipeline.fatbin
var pipelineFatbin []byte

//go:embed pipeline.ptx.zst
var pipelinePTX []byte

func init() { pipelineKernels.Fatbin, pipelineKernels.PTX = pipelineFatbin, pipelinePTX }
