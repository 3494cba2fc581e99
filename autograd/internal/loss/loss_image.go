// Code generated from loss.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 7130d11f15834a6a802bf14e2da3fdabf938cb77cb530acb3de8bc9eb79ef0ce

//go:build !cpuonly

package loss

import _ "embed"

//go:embed loss.fatbin
var lossFatbin []byte

//go:embed loss.ptx.zst
var lossPTX []byte

func init() { lossKernels.Fatbin, lossKernels.PTX = lossFatbin, lossPTX }
