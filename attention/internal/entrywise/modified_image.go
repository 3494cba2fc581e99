// Code generated from modified.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: e7d47378302f455fc20458f3982aa8b57d134de9eb7e30a80fc2f38aea9940e5

//go:build !cpuonly

package entrywise

import _ "embed"

//go:embed modified.ptx.zst
var modifiedPTX []byte

func init() { modifiedKernels.PTX = modifiedPTX }
