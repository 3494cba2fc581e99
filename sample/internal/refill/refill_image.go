// Code generated from refill.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: b106730619620189e5d45cac3fb63e7b3cc60595729e6021a6c80707b24f2486

//go:build !cpuonly

package refill

import _ "embed"

//go:embed refill.fatbin
var refillFatbin []byte

//go:embed refill.ptx.zst
var refillPTX []byte

func init() { refillKernels.Fatbin, refillKernels.PTX = refillFatbin, refillPTX }
