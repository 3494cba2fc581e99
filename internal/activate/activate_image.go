// Code generated from activate.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 869623ae696857a3e76da8e1babd264791f2d1bb21c8b2c7cb65d63206689e0c

//go:build !cpuonly

package activate

import _ "embed"

//go:embed activate.fatbin
var activateFatbin []byte

//go:embed activate.ptx.zst
var activatePTX []byte

func init() { activateKernels.Fatbin, activateKernels.PTX = activateFatbin, activatePTX }
