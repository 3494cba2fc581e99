// Code generated from mix.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 4078010a2d7886a42e87e9146aaa1c8b428e93a9fee4373c0f005cf64cdb6aee

//go:build !cpuonly

package columns

import _ "embed"

//go:embed mix.fatbin
var mixFatbin []byte

//go:embed mix.ptx.zst
var mixPTX []byte

func init() { mixKernels.Fatbin, mixKernels.PTX = mixFatbin, mixPTX }
