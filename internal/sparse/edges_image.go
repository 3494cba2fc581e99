// Code generated from edges.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: b4fa1ce43dec9b50432dcabb08a291b6cd3e6feef84bd6ace20f72e204496a4e

//go:build !cpuonly

package sparse

import _ "embed"

//go:embed edges.fatbin
var edgesFatbin []byte

//go:embed edges.ptx.zst
var edgesPTX []byte

func init() { edgesKernels.Fatbin, edgesKernels.PTX = edgesFatbin, edgesPTX }
