// Code generated from modified.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 24f91cc4be04bb5657d57274cb4072822161be29f90bff161c4e81280e117bc2

//go:build !cpuonly

package tensorcore

import _ "embed"

//go:embed modified.ptx.zst
var modifiedPTX []byte

func init() { modifiedKernels.PTX = modifiedPTX }
