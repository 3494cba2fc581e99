// Code generated from sort.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 75360d10dfcbc8f6c8e742973a0aa475e4a50ed54b7e06d0b8a22c5b1b47c1bf

//go:build !cpuonly

package sparse

import _ "embed"

//go:embed sort.fatbin
var sortFatbin []byte

//go:embed sort.ptx.zst
var sortPTX []byte

func init() { sortKernels.Fatbin, sortKernels.PTX = sortFatbin, sortPTX }
