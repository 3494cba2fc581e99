// Code generated from mapsum.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 0c3f119d5030072ab8d7f4bc3dc731a0baa377594725234941b8be315a97e6f6

//go:build !cpuonly

package mapsum

import _ "embed"

//go:embed mapsum.ptx.zst
var mapsumPTX []byte

func init() { mapsumKernels.PTX = mapsumPTX }
