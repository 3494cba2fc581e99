// Code generated from modified.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 91fe6896056fb8438b8e8d93b0e208b5bcb2d765fe9d415b91106dd1cf2de598

//go:build !cpuonly

package entrywise

import _ "embed"

//go:embed modified.ptx.zst
var modifiedPTX []byte

func init() { modifiedKernels.PTX = modifiedPTX }
