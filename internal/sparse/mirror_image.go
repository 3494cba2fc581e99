// Code generated from mirror.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 5da5968ba9d03a373a48e3a9f018a325c118465b954cf4ad77511f9fb4d7034f

//go:build !cpuonly

package sparse

import _ "embed"

//go:embed mirror.fatbin
var mirrorFatbin []byte

//go:embed mirror.ptx.zst
var mirrorPTX []byte

func init() { mirrorKernels.Fatbin, mirrorKernels.PTX = mirrorFatbin, mirrorPTX }
