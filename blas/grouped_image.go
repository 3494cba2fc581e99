// Code generated from grouped.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 4472cc950b4a730c91f949c536be087e2aad3d83571e005409884b6503237200

//go:build !cpuonly

package blas

import _ "embed"

//go:embed grouped.fatbin
var groupedImage []byte

func init() { groupedKernels.Image = groupedImage }
