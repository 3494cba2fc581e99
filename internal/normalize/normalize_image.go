// Code generated from normalize.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 06ef2a71bc34a84012eb0e596b49f04d86d24d8a35ee5ba5f083b5056c2a4c85

//go:build !cpuonly

package normalize

import _ "embed"

//go:embed normalize.fatbin
var normalizeFatbin []byte

//go:embed normalize.ptx.zst
var normalizePTX []byte

func init() { normalizeKernels.Fatbin, normalizeKernels.PTX = normalizeFatbin, normalizePTX }
