// Code generated from step.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: e449cedd8f5fa5826e4b0a965c66b825d534cc0e9014e4489f1580d61190b5aa

//go:build !cpuonly

package optim

import _ "embed"

//go:embed step.fatbin
var stepImage []byte

func init() { stepKernels.Image = stepImage }
