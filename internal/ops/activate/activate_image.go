// Code generated from activate.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 649503bb1f56e25629cc5901db991d085e4451c5dbf51a246dc4f285ace50bf6

//go:build !cpuonly

package activate

import _ "embed"

//go:embed activate.ptx.zst
var activatePTX []byte

func init() { activateKernels.PTX = activatePTX }
