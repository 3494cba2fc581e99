// Code generated from plan.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: b315defe75dfc0ea0c3310c3dd407068853685af0cab0d1bd3ebe92340d54790

//go:build !cpuonly

package sparse

import _ "embed"

//go:embed plan.fatbin
var planFatbin []byte

//go:embed plan.ptx.zst
var planPTX []byte

func init() { planKernels.Fatbin, planKernels.PTX = planFatbin, planPTX }
