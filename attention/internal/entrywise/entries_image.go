// Code generated from entries.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 414339bd56541bb7ade4a58863b2dcc409f47f2f1cdaafc66281456984ecc673

//go:build !cpuonly

package entrywise

import _ "embed"

//go:embed entries.fatbin
var entriesFatbin []byte

//go:embed entries.ptx.zst
var entriesPTX []byte

func init() { entriesKernels.Fatbin, entriesKernels.PTX = entriesFatbin, entriesPTX }
