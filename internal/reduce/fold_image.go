// Code generated from fold.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: f0e4cec1f3eb13361be19e1e74cd2130a37e3bc18d7d2012be7914d4a6c438aa

//go:build !cpuonly

package reduce

import _ "embed"

//go:embed fold.fatbin
var foldFatbin []byte

//go:embed fold.ptx.zst
var foldPTX []byte

func init() { foldKernels.Fatbin, foldKernels.PTX = foldFatbin, foldPTX }
