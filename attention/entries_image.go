// Code generated from entries.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: e14a6e042bc410af92158240aecd8cd4b9daab38e31d8a5289f44d539225daa6

//go:build !cpuonly

package attention

import _ "embed"

//go:embed entries.fatbin
var entriesFatbin []byte

//go:embed entries.ptx.zst
var entriesPTX []byte

func init() { entriesKernels.Fatbin, entriesKernels.PTX = entriesFatbin, entriesPTX }
