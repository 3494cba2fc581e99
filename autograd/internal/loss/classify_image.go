// Code generated from classify.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 60bb5ae59380c7998eff65e3684e84a411120d1e9ef09adb1dc65937f87e9e15

//go:build !cpuonly

package loss

import _ "embed"

//go:embed classify.fatbin
var classifyFatbin []byte

//go:embed classify.ptx.zst
var classifyPTX []byte

func init() { classifyKernels.Fatbin, classifyKernels.PTX = classifyFatbin, classifyPTX }
