// Code generated from transform.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 466ac5a4fd3c177244dc90ea8b5db006a8c603a1d0b5ffbbd8d0ceac5aba2aa6

//go:build !cpuonly

package transform

import _ "embed"

//go:embed transform.fatbin
var transformFatbin []byte

//go:embed transform.ptx.zst
var transformPTX []byte

func init() { transformKernels.Fatbin, transformKernels.PTX = transformFatbin, transformPTX }
