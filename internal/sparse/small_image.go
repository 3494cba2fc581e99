// Code generated from small.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: c4b2768cd592ae2b942a90586dc44b3f18269a35b4baf58409ecd67a892bb179

//go:build !cpuonly

package sparse

import _ "embed"

//go:embed small.fatbin
var smallFatbin []byte

//go:embed small.ptx.zst
var smallPTX []byte

func init() { smallKernels.Fatbin, smallKernels.PTX = smallFatbin, smallPTX }
