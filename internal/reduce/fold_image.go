// Code generated from fold.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: bc867914597f9bc413b496a99210e36c5d5df45964aa51ffc2c3fa5f0ab45051

//go:build !cpuonly

package reduce

import _ "embed"

//go:embed fold.fatbin
var foldFatbin []byte

//go:embed fold.ptx.zst
var foldPTX []byte

func init() { foldKernels.Fatbin, foldKernels.PTX = foldFatbin, foldPTX }
