// Code generated from count.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: c7714cddee9cd4b8552808fe2671673fbf6ffca3b967abf06745c034fbfed5d1

//go:build !cpuonly

package indexing

import _ "embed"

//go:embed count.fatbin
var countFatbin []byte

//go:embed count.ptx.zst
var countPTX []byte

func init() { countKernels.Fatbin, countKernels.PTX = countFatbin, countPTX }
