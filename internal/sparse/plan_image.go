// Code generated from plan.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 327a37efa81036f77642297d40c4dbe1ba257132b97aa06fbd7fe86c2bb2f1f1

//go:build !cpuonly

package sparse

import _ "embed"

//go:embed plan.fatbin
var planFatbin []byte

//go:embed plan.ptx.zst
var planPTX []byte

func init() { planKernels.Fatbin, planKernels.PTX = planFatbin, planPTX }
