// Code generated from adam.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 7483d17ffa6d57826b639518bfb8ac6e40cc97f1abcc265d0520a93b8828a094

//go:build !cpuonly

package optim

import _ "embed"

//go:embed adam.fatbin
var adamImage []byte

func init() { adamKernels.Image = adamImage }
