// Code generated from plan.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 93f6986bc3d0bba65b02bf9eaa34919f17252ff3b05f55650c81737ea086336d

//go:build !cpuonly

package tensorcore

import _ "embed"

//go:embed plan.fatbin
var planFatbin []byte

//go:embed plan.ptx.zst
var planPTX []byte

func init() { planKernels.Fatbin, planKernels.PTX = planFatbin, planPTX }
