// Code generated from modified.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 8cd7ecc70bff96ad68de0da1c215a98283a6d8dea0b2a2e5a55be48b999370c2

//go:build !cpuonly

package decode

import _ "embed"

//go:embed modified.ptx.zst
var modifiedPTX []byte

func init() { modifiedKernels.PTX = modifiedPTX }
