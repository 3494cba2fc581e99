// Code generated from normalize.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: df5db46868e8b39badfb7a83314fe75ec7be3387badcbfe940bbb9ca90d57ffb

//go:build !cpuonly

package normalize

import _ "embed"

//go:embed normalize.fatbin
var normalizeFatbin []byte

//go:embed normalize.ptx.zst
var normalizePTX []byte

func init() { normalizeKernels.Fatbin, normalizeKernels.PTX = normalizeFatbin, normalizePTX }
