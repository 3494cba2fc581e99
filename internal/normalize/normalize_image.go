// Code generated from normalize.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 4e216f00e2315f34338706cf49ef430fb0d4800d9ed001a2dac9b1a0e3a85a9b

//go:build !cpuonly

package normalize

import _ "embed"

//go:embed normalize.fatbin
var normalizeFatbin []byte

//go:embed normalize.ptx.zst
var normalizePTX []byte

func init() { normalizeKernels.Fatbin, normalizeKernels.PTX = normalizeFatbin, normalizePTX }
