// Code generated from modified.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 0a3fd6d180bdc24f8a8782f7ffb00e78f4dd921b71eb84bf12a8797783dac2ef

//go:build !cpuonly

package decode

import _ "embed"

//go:embed modified.ptx.zst
var modifiedPTX []byte

func init() { modifiedKernels.PTX = modifiedPTX }
