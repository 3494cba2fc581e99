// Code generated from sort.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 7621e594a87355df7c88da4f5cd8436541cbab2e59a6d5a5df7e81a6fc78955c

//go:build !cpuonly

package sparse

import _ "embed"

//go:embed sort.fatbin
var sortImage []byte

func init() { sortKernels.Image = sortImage }
