// Code generated from sort.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 849201c95cdad02e3eace9721ae7ca5565ead6a844ea768ab440e67b72670dba

//go:build !cpuonly

package sparse

import _ "embed"

//go:embed sort.fatbin
var sortFatbin []byte

//go:embed sort.ptx.zst
var sortPTX []byte

func init() { sortKernels.Fatbin, sortKernels.PTX = sortFatbin, sortPTX }
