// Code generated from plan.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: bfa53147b22d38d6e62bcf9ad6c9a738c48befd73562939ef4a0f0e33e7d7ae3

//go:build !cpuonly

package tensorcore

import _ "embed"

//go:embed plan.fatbin
var planFatbin []byte

//go:embed plan.ptx.zst
var planPTX []byte

func init() { planKernels.Fatbin, planKernels.PTX = planFatbin, planPTX }
