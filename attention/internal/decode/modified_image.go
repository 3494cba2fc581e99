// Code generated from modified.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 8ea3e3b7c8050dc58e31536c41a9d6994d2bc97e1a72fab7080ec96dbe3249e5

//go:build !cpuonly

package decode

import _ "embed"

//go:embed modified.ptx.zst
var modifiedPTX []byte

func init() { modifiedKernels.PTX = modifiedPTX }
