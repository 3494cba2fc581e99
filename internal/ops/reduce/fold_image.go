// Code generated from fold.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 2eb418f62f60f94de4634a5492dc5425939bfb553ef309818d28aef0ae67705d

//go:build !cpuonly

package reduce

import _ "embed"

//go:embed fold.fatbin
var foldFatbin []byte

//go:embed fold.ptx.zst
var foldPTX []byte

func init() { foldKernels.Fatbin, foldKernels.PTX = foldFatbin, foldPTX }
