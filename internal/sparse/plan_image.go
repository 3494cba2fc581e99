// Code generated from plan.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: f46ce019231236953986e422ca7a86c0c5631e0d04735e52e9efbe5385a6d3a0

//go:build !cpuonly

package sparse

import _ "embed"

//go:embed plan.fatbin
var planFatbin []byte

//go:embed plan.ptx.zst
var planPTX []byte

func init() { planKernels.Fatbin, planKernels.PTX = planFatbin, planPTX }
