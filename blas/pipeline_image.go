// Code generated from pipeline.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 67c902e78dd4a077c67e9c48fded66589b721a53236e6b176e5828ba8c7defba

//go:build !cpuonly

package blas

import _ "embed"

//go:embed pipeline.fatbin
var pipelineFatbin []byte

//go:embed pipeline.ptx.zst
var pipelinePTX []byte

func init() { pipelineKernels.Fatbin, pipelineKernels.PTX = pipelineFatbin, pipelinePTX }
