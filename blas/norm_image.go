// Code generated from norm.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 3f12ba85df5d38891d9d9a43121343cceb6ce806ca170509ee78c12548b94e8f

//go:build !cpuonly

package blas

import _ "embed"

//go:embed norm.fatbin
var normFatbin []byte

//go:embed norm.ptx.zst
var normPTX []byte

func init() { normKernels.Fatbin, normKernels.PTX = normFatbin, normPTX }
