// Code generated from sort.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 30017a3f0ee9e581ab907187582d931b775c675ecd0cdc46f630e67dd99aa16b

//go:build !cpuonly

package sparse

import _ "embed"

//go:embed sort.fatbin
var sortFatbin []byte

//go:embed sort.ptx.zst
var sortPTX []byte

func init() { sortKernels.Fatbin, sortKernels.PTX = sortFatbin, sortPTX }
