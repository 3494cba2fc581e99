// Code generated from survey.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 05e4e1d1fc3a80169b8164e2949d8533a66b5ab2fc212ca0118dd3c146f27062

//go:build !cpuonly

package masks

import _ "embed"

//go:embed survey.fatbin
var surveyFatbin []byte

//go:embed survey.ptx.zst
var surveyPTX []byte

func init() { surveyKernels.Fatbin, surveyKernels.PTX = surveyFatbin, surveyPTX }
