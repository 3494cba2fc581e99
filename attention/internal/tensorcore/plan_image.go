// Code generated from plan.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: e83346e6f7087e7e9db93f074e4c0c5b30f0f3b58912f6b66b8c5945b4292998

//go:build !cpuonly

package tensorcore

import _ "embed"

//go:embed plan.fatbin
var planFatbin []byte

//go:embed plan.ptx.zst
var planPTX []byte

func init() { planKernels.Fatbin, planKernels.PTX = planFatbin, planPTX }
