// Code generated from small.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 395627c95e862ed732ef6667ba6b116decb9148a0f8ee0d1c52e5d3a6647f9e5

//go:build !cpuonly

package sparse

import _ "embed"

//go:embed small.fatbin
var smallFatbin []byte

//go:embed small.ptx.zst
var smallPTX []byte

func init() { smallKernels.Fatbin, smallKernels.PTX = smallFatbin, smallPTX }
