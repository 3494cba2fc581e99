// Code generated from plan.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: e8f6809c4ac832766488933662fbfc7ee68ded7446a0a5198aaf129e5e4959c3

//go:build !cpuonly

package sparse

import _ "embed"

//go:embed plan.fatbin
var planFatbin []byte

//go:embed plan.ptx.zst
var planPTX []byte

func init() { planKernels.Fatbin, planKernels.PTX = planFatbin, planPTX }
