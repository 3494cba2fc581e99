// Code generated from plain.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: d90a7d1e4258c6fca4df951f89269366a75b18b5db12c62d5789b816b174018d

//go:build !cpuonly

package gathered

import _ "embed"

//go:embed plain.fatbin
var plainFatbin []byte

//go:embed plain.ptx.zst
var plainPTX []byte

func init() { plainKernels.Fatbin, plainKernels.PTX = plainFatbin, plainPTX }
