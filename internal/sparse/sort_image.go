// Code generated from sort.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 1c7ff80b035aa9c4f2c154ebb06b400b6b78b12409006207614ec8d70c080a1f

//go:build !cpuonly

package sparse

import _ "embed"

//go:embed sort.fatbin
var sortImage []byte

func init() { sortKernels.Image = sortImage }
