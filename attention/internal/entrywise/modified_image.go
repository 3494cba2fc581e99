// Code generated from modified.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: f6ffb83e4730c2a32b88aec9c55eb324e0480605cb3e4e4a7f003d4d353a8212

//go:build !cpuonly

package entrywise

import _ "embed"

//go:embed modified.ptx.zst
var modifiedPTX []byte

func init() { modifiedKernels.PTX = modifiedPTX }
