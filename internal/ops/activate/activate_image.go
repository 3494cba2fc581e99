// Code generated from activate.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: face6b98699f57b25d428288afc7d3b3759cf747f8838d4742d17ccd4c073eb8

//go:build !cpuonly

package activate

import _ "embed"

//go:embed activate.fatbin
var activateFatbin []byte

//go:embed activate.ptx.zst
var activatePTX []byte

func init() { activateKernels.Fatbin, activateKernels.PTX = activateFatbin, activatePTX }
