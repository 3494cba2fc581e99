// Code generated from mix.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: c77cc61915f0b44c2d1ba5447ff1e398483e77dfd343766398ebfdda8de2b76a

//go:build !cpuonly

package columns

import _ "embed"

//go:embed mix.fatbin
var mixImage []byte

func init() { mixKernels.Image = mixImage }
