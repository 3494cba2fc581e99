// Code generated from normalize.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: ae20e01aa256f57b92260f56d65ea9ed19964fe63c43be00b2799447a41110c3

//go:build !cpuonly

package normalize

import _ "embed"

//go:embed normalize.fatbin
var normalizeFatbin []byte

//go:embed normalize.ptx.zst
var normalizePTX []byte

func init() { normalizeKernels.Fatbin, normalizeKernels.PTX = normalizeFatbin, normalizePTX }
