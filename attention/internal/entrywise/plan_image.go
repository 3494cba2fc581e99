// Code generated from plan.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: d2f9d769960abab168bb1130bc7606947bd94b41f0b8f276b222f3ede9f84f2a

//go:build !cpuonly

package entrywise

import _ "embed"

//go:embed plan.fatbin
var planFatbin []byte

//go:embed plan.ptx.zst
var planPTX []byte

func init() { planKernels.Fatbin, planKernels.PTX = planFatbin, planPTX }
