// Code generated from modified.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: f2f58188fee064fba80896357c8e964f75c5aa93aa87f82303f2ad8a9c88bd58

//go:build !cpuonly

package gathered

import _ "embed"

//go:embed modified.ptx.zst
var modifiedPTX []byte

func init() { modifiedKernels.PTX = modifiedPTX }
