// Code generated from step.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: a9bb1ee8ecd0ffed317ae526732857c1525132d3b6cc5b4a9695113f5801124e

//go:build !cpuonly

package optim

import _ "embed"

//go:embed step.fatbin
var stepFatbin []byte

//go:embed step.ptx.zst
var stepPTX []byte

func init() { stepKernels.Fatbin, stepKernels.PTX = stepFatbin, stepPTX }
