// Code generated from fold.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 60aec16f3ba962b1b439f41bca864164f96407c1226b6253bc62a47b14ba4d37

//go:build !cpuonly

package reduce

import _ "embed"

//go:embed fold.fatbin
var foldFatbin []byte

//go:embed fold.ptx.zst
var foldPTX []byte

func init() { foldKernels.Fatbin, foldKernels.PTX = foldFatbin, foldPTX }
