// Code generated from entries.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 2c0515b69d548ac95ae6244a74b3060516515238801705b38f6ca4f0765d173f

//go:build !cpuonly

package entrywise

import _ "embed"

//go:embed entries.fatbin
var entriesFatbin []byte

//go:embed entries.ptx.zst
var entriesPTX []byte

func init() { entriesKernels.Fatbin, entriesKernels.PTX = entriesFatbin, entriesPTX }
