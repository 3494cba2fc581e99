// Code generated from backward.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: e0d280a546a3c04ecc20da7679ba87481de219a1794532c9e3d5f7d463abbc14

//go:build !cpuonly

package flash

import _ "embed"

//go:embed backward.fatbin
var backwardFatbin []byte

//go:embed backward.ptx.zst
var backwardPTX []byte

func init() { backwardKernels.Fatbin, backwardKernels.PTX = backwardFatbin, backwardPTX }
