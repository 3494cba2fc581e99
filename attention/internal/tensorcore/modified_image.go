// Code generated from modified.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: e92d7e3c3ecc35c4b69aa00df6323440caf2227a844cb325a98ee1af98a4438e

//go:build !cpuonly

package tensorcore

import _ "embed"

//go:embed modified.ptx.zst
var modifiedPTX []byte

func init() { modifiedKernels.PTX = modifiedPTX }
