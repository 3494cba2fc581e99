// Code generated from entries.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 23499e9f4a0506a8ddec1df10617b4153b559a7aaa5dd4bd34cf6ae651bd9310

//go:build !cpuonly

package attention

import _ "embed"

//go:embed entries.fatbin
var entriesFatbin []byte

//go:embed entries.ptx.zst
var entriesPTX []byte

func init() { entriesKernels.Fatbin, entriesKernels.PTX = entriesFatbin, entriesPTX }
