// Code generated from pinned.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: c0ab13de31bd6557ad87d6215a0bac7e4f49e43a154cea9feeeb03dcc5c5b289

//go:build !cpuonly

package pinned

import _ "embed"

//go:embed pinned.fatbin
var pinnedFatbin []byte

//go:embed pinned.ptx.zst
var pinnedPTX []byte

func init() { pinnedKernels.Fatbin, pinnedKernels.PTX = pinnedFatbin, pinnedPTX }
