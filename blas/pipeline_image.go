// Code generated from pipeline.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: c71c91907cc703a49fa7c25d2bc8160852871c22378bc681d0b13745af53a6fc

//go:build !cpuonly

package blas

import _ "embed"

//go:embed pipeline.fatbin
var pipelineFatbin []byte

//go:embed pipeline.ptx.zst
var pipelinePTX []byte

func init() { pipelineKernels.Fatbin, pipelineKernels.PTX = pipelineFatbin, pipelinePTX }
