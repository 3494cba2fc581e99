// Code generated from normalize.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 5e8b1380c7e93fc1092a82d734767014bee46a291324fb99c411e45cecfd1ccf

//go:build !cpuonly

package normalize

import _ "embed"

//go:embed normalize.fatbin
var normalizeFatbin []byte

//go:embed normalize.ptx.zst
var normalizePTX []byte

func init() { normalizeKernels.Fatbin, normalizeKernels.PTX = normalizeFatbin, normalizePTX }
