// Code generated from entries.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 8572fc263f40e7a8c1442247b01d7c3ead4d21b289e3f37b8f29e75a641fc9a3

//go:build !cpuonly

package entrywise

import _ "embed"

//go:embed entries.fatbin
var entriesFatbin []byte

//go:embed entries.ptx.zst
var entriesPTX []byte

func init() { entriesKernels.Fatbin, entriesKernels.PTX = entriesFatbin, entriesPTX }
