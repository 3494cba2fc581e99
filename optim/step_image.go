// Code generated from step.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 1112ea363ee2a7108bc7f9923d1263a182d3236104ecf29b2a919c8eea5547a1

//go:build !cpuonly

package optim

import _ "embed"

//go:embed step.fatbin
var stepFatbin []byte

//go:embed step.ptx.zst
var stepPTX []byte

func init() { stepKernels.Fatbin, stepKernels.PTX = stepFatbin, stepPTX }
