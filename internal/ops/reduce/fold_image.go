// Code generated from fold.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 7c625435e261eea8ebc4410b21fb5a7224b1f603e6643c2295eda289d71bf735

//go:build !cpuonly

package reduce

import _ "embed"

//go:embed fold.fatbin
var foldFatbin []byte

//go:embed fold.ptx.zst
var foldPTX []byte

func init() { foldKernels.Fatbin, foldKernels.PTX = foldFatbin, foldPTX }
