// Code generated from adam.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: dd3425d33f0a2713f4c943bd2d9ad6cd1902e63ccccd67abb6e8be698cb37375

//go:build !cpuonly

package optim

import _ "embed"

//go:embed adam.fatbin
var adamImage []byte

func init() { adamKernels.Image = adamImage }
