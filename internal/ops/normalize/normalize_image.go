// Code generated from normalize.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 8112582a37b183dac20f403ddf4d0924e812e6560873c9f20c7c0faf61852a0c

//go:build !cpuonly

package normalize

import _ "embed"

//go:embed normalize.fatbin
var normalizeFatbin []byte

//go:embed normalize.ptx.zst
var normalizePTX []byte

func init() { normalizeKernels.Fatbin, normalizeKernels.PTX = normalizeFatbin, normalizePTX }
