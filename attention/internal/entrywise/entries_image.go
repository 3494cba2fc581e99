// Code generated from entries.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 438a2ae588d8f4ff914a5b55f143b2d31a5a38f465b37acd0ba432534b0ae91c

//go:build !cpuonly

package entrywise

import _ "embed"

//go:embed entries.fatbin
var entriesFatbin []byte

//go:embed entries.ptx.zst
var entriesPTX []byte

func init() { entriesKernels.Fatbin, entriesKernels.PTX = entriesFatbin, entriesPTX }
