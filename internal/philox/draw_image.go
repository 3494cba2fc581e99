// Code generated from draw.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: fc8699b5d7318b57e180c8f8c3584cb67655903ef24b4aad8132a8e82a8b1d05

//go:build !cpuonly

package philox

import _ "embed"

//go:embed draw.fatbin
var drawImage []byte

func init() { drawKernels.Image = drawImage }
