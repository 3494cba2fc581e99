// Code generated from survey.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: e24575993290a99e6dcdeff7bec8d0430e45ac225326ab3492ef4fcac602fe07

//go:build !cpuonly

package masks

import _ "embed"

//go:embed survey.fatbin
var surveyFatbin []byte

//go:embed survey.ptx.zst
var surveyPTX []byte

func init() { surveyKernels.Fatbin, surveyKernels.PTX = surveyFatbin, surveyPTX }
