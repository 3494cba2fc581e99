// Code generated from entries.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 657d4a0b07eff497f6098f67670cdbb5095343a45a150a37ab590c6ed232f133

//go:build !cpuonly

package attention

import _ "embed"

//go:embed entries.fatbin
var entriesFatbin []byte

//go:embed entries.ptx.zst
var entriesPTX []byte

func init() { entriesKernels.Fatbin, entriesKernels.PTX = entriesFatbin, entriesPTX }
