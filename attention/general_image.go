// Code generated from general.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 237de844b6234055301911a84ccf17b6a88aa16483d00bc59fa1bf4e1d328ef9

//go:build !cpuonly

package attention

import _ "embed"

//go:embed general.fatbin
var generalImage []byte

func init() { generalKernels.Image = generalImage }
