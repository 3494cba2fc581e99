// Code generated from survey.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: be27146ea49ed7f30df10f2c19f18eaa65048ab32a90f6a2de26eaabc9f753da

//go:build !cpuonly

package masks

import _ "embed"

//go:embed survey.fatbin
var surveyFatbin []byte

//go:embed survey.ptx.zst
var surveyPTX []byte

func init() { surveyKernels.Fatbin, surveyKernels.PTX = surveyFatbin, surveyPTX }
