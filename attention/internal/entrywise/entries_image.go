// Code generated from entries.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 0c5f2c96ba98b0b34a83c022c4aed1579e6c82a42727641569fbf5e17c317a44

//go:build !cpuonly

package entrywise

import _ "embed"

//go:embed entries.fatbin
var entriesFatbin []byte

//go:embed entries.ptx.zst
var entriesPTX []byte

func init() { entriesKernels.Fatbin, entriesKernels.PTX = entriesFatbin, entriesPTX }
