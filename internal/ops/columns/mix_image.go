// Code generated from mix.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 2e977603dd281d1d4ebf07bcad1a8459eb811ae4a2870baa75bf3a2dcf1cf8cd

//go:build !cpuonly

package columns

import _ "embed"

//go:embed mix.fatbin
var mixFatbin []byte

//go:embed mix.ptx.zst
var mixPTX []byte

func init() { mixKernels.Fatbin, mixKernels.PTX = mixFatbin, mixPTX }
