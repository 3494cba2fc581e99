// Code generated from survey.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 244bc32695d830ceb96ed9df250342d6e3e04389b57c8a2fb4463bde4666fd07

//go:build !cpuonly

package sparse

import _ "embed"

//go:embed survey.fatbin
var surveyFatbin []byte

//go:embed survey.ptx.zst
var surveyPTX []byte

func init() { surveyKernels.Fatbin, surveyKernels.PTX = surveyFatbin, surveyPTX }
