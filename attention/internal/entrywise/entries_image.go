// Code generated from entries.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 91be6c190698a5e5b835147bf5f0502346a3294717bfb7fabb9499d86eb130e8

//go:build !cpuonly

package entrywise

import _ "embed"

//go:embed entries.fatbin
var entriesFatbin []byte

//go:embed entries.ptx.zst
var entriesPTX []byte

func init() { entriesKernels.Fatbin, entriesKernels.PTX = entriesFatbin, entriesPTX }
