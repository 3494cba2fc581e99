// Code generated from sort.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 11ae17b0f0c4fcf0492cc03347d621d222ef15276306f33552779ae7c17683c9

//go:build !cpuonly

package sparse

import _ "embed"

//go:embed sort.fatbin
var sortFatbin []byte

//go:embed sort.ptx.zst
var sortPTX []byte

func init() { sortKernels.Fatbin, sortKernels.PTX = sortFatbin, sortPTX }
