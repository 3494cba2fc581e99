// Code generated from plain.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: b54b209f5dba3e25f965200007b12400baa6d4d42682a95e7399be6d2b938542

//go:build !cpuonly

package gathered

import _ "embed"

//go:embed plain.fatbin
var plainFatbin []byte

//go:embed plain.ptx.zst
var plainPTX []byte

func init() { plainKernels.Fatbin, plainKernels.PTX = plainFatbin, plainPTX }
