// Code generated from plan.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: b18ad02cd4ddb239340748dd977ce221a8cd4f6e997c25adaef5294582b0dd9d

//go:build !cpuonly

package sparse

import _ "embed"

//go:embed plan.fatbin
var planFatbin []byte

//go:embed plan.ptx.zst
var planPTX []byte

func init() { planKernels.Fatbin, planKernels.PTX = planFatbin, planPTX }
