// Code generated from modified.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 162b18c095ee521afba9084cb9c68ed8ebea6d52b25deadbc607e53f528c0120

//go:build !cpuonly

package entrywise

import _ "embed"

//go:embed modified.ptx.zst
var modifiedPTX []byte

func init() { modifiedKernels.PTX = modifiedPTX }
