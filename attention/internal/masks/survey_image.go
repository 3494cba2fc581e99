// Code generated from survey.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 3c63f69105aaeaee57cacc229e41f10a9467cb8fb2295ca8e4b2452b3dfaaebf

//go:build !cpuonly

package masks

import _ "embed"

//go:embed survey.fatbin
var surveyFatbin []byte

//go:embed survey.ptx.zst
var surveyPTX []byte

func init() { surveyKernels.Fatbin, surveyKernels.PTX = surveyFatbin, surveyPTX }
