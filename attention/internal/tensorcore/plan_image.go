// Code generated from plan.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: b2b8c1673970657fe373f87af5e316b94e71ceebc28da8c452c5ee35bbf61498

//go:build !cpuonly

package tensorcore

import _ "embed"

//go:embed plan.fatbin
var planFatbin []byte

//go:embed plan.ptx.zst
var planPTX []byte

func init() { planKernels.Fatbin, planKernels.PTX = planFatbin, planPTX }
