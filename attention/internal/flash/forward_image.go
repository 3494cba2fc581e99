// Code generated from forward.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 28ff6f8b8e0aebb851488cf7097c4cfc487c8e4226389d4b9d5d05583c3af157

//go:build !cpuonly

package flash

import _ "embed"

//go:embed forward.fatbin
var forwardFatbin []byte

//go:embed forward.ptx.zst
var forwardPTX []byte

func init() { forwardKernels.Fatbin, forwardKernels.PTX = forwardFatbin, forwardPTX }
