// Code generated from step.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 06f3635d067a425976315ecc2dc62fab2d675485c77a90a009ff76abfeb2e657

//go:build !cpuonly

package optim

import _ "embed"

//go:embed step.fatbin
var stepFatbin []byte

//go:embed step.ptx.zst
var stepPTX []byte

func init() { stepKernels.Fatbin, stepKernels.PTX = stepFatbin, stepPTX }
