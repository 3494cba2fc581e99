// Code generated from pinned.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: c6125a9bd51092485d3a57bc70bb316f41b179a5cef20b389dffee7e13ee8f08

//go:build !cpuonly

package pinned

import _ "embed"

//go:embed pinned.fatbin
var pinnedFatbin []byte

//go:embed pinned.ptx.zst
var pinnedPTX []byte

func init() { pinnedKernels.Fatbin, pinnedKernels.PTX = pinnedFatbin, pinnedPTX }
