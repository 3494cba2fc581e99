// Code generated from modified.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 1e02e309ab5dd52aa5aa01d91e915628aaf694596e0662795d8d9c6486df6e69

//go:build !cpuonly

package decode

import _ "embed"

//go:embed modified.ptx.zst
var modifiedPTX []byte

func init() { modifiedKernels.PTX = modifiedPTX }
