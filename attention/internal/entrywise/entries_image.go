// Code generated from entries.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: b286be3dc444263d9423341d524587bcb1117a4b73b0bd0bf330dd05ef2b07ef

//go:build !cpuonly

package entrywise

import _ "embed"

//go:embed entries.fatbin
var entriesFatbin []byte

//go:embed entries.ptx.zst
var entriesPTX []byte

func init() { entriesKernels.Fatbin, entriesKernels.PTX = entriesFatbin, entriesPTX }
