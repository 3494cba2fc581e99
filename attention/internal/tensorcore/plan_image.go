// Code generated from plan.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 463109b21db69311de6e4c76917039394f82042a9693113bf802ad12076f57ac

//go:build !cpuonly

package tensorcore

import _ "embed"

//go:embed plan.fatbin
var planFatbin []byte

//go:embed plan.ptx.zst
var planPTX []byte

func init() { planKernels.Fatbin, planKernels.PTX = planFatbin, planPTX }
