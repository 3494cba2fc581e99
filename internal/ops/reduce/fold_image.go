// Code generated from fold.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: a02dff60f301ee58d94e30af8b705918347b2658d50636261b6d7e93b351ea58

//go:build !cpuonly

package reduce

import _ "embed"

//go:embed fold.fatbin
var foldFatbin []byte

//go:embed fold.ptx.zst
var foldPTX []byte

func init() { foldKernels.Fatbin, foldKernels.PTX = foldFatbin, foldPTX }
