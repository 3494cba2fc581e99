// Code generated from general.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: b644662d9d0a3e1d422bb239cadfc1aff7c88b5ce78a739ed828c491ae91e305

//go:build !cpuonly

package attention

import _ "embed"

//go:embed general.fatbin
var generalFatbin []byte

//go:embed general.ptx.zst
var generalPTX []byte

func init() { generalKernels.Fatbin, generalKernels.PTX = generalFatbin, generalPTX }
