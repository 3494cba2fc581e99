// Code generated from general.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 3844e106473cee54f72517fa870e2d0bfc1efc48e9c37ca486768cada0c6af3a

//go:build !cpuonly

package attention

import _ "embed"

//go:embed general.fatbin
var generalFatbin []byte

//go:embed general.ptx.zst
var generalPTX []byte

func init() { generalKernels.Fatbin, generalKernels.PTX = generalFatbin, generalPTX }
