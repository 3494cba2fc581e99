// Code generated from pinned.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 00f5ee2dccb67986943859bb71c6909734ea699a1e0e7357c419a10fdddb757c

//go:build !cpuonly

package pinned

import _ "embed"

//go:embed pinned.fatbin
var pinnedFatbin []byte

//go:embed pinned.ptx.zst
var pinnedPTX []byte

func init() { pinnedKernels.Fatbin, pinnedKernels.PTX = pinnedFatbin, pinnedPTX }
