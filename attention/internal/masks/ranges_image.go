// Code generated from ranges.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 73bea236f095f1408162431322a918b2ec05304bd8b96719e20d374348b78706

//go:build !cpuonly

package masks

import _ "embed"

//go:embed ranges.fatbin
var rangesFatbin []byte

//go:embed ranges.ptx.zst
var rangesPTX []byte

func init() { rangesKernels.Fatbin, rangesKernels.PTX = rangesFatbin, rangesPTX }
