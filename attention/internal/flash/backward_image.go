// Code generated from backward.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 1ea1e1b7c16daffeae8b51db5d24392d6cc3d98e3243e6487b33ea1e77670bca

//go:build !cpuonly

package flash

import _ "embed"

//go:embed backward.fatbin
var backwardFatbin []byte

//go:embed backward.ptx.zst
var backwardPTX []byte

func init() { backwardKernels.Fatbin, backwardKernels.PTX = backwardFatbin, backwardPTX }
