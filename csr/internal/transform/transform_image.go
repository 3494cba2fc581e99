// Code generated from transform.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: b8ff122e2967189ffa4536a8c88245bf2d46f2caea8e2d75ba4e8a032c33f53d

//go:build !cpuonly

package transform

import _ "embed"

//go:embed transform.fatbin
var transformFatbin []byte

//go:embed transform.ptx.zst
var transformPTX []byte

func init() { transformKernels.Fatbin, transformKernels.PTX = transformFatbin, transformPTX }
