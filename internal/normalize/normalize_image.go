// Code generated from normalize.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 0717819969efe29f0e97056e77e0f8ae6529a35ce60f27e504e0331a6489542a

//go:build !cpuonly

package normalize

import _ "embed"

//go:embed normalize.fatbin
var normalizeImage []byte

func init() { normalizeKernels.Image = normalizeImage }
