// Code generated from fixed.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 32bd6e99ec615380cf6b9773dcc2ac284e0638086280f356d79aed5b1314e3a5

//go:build !cpuonly

package fixed

import _ "embed"

//go:embed fixed.fatbin
var fixedFatbin []byte

//go:embed fixed.ptx.zst
var fixedPTX []byte

func init() { fixedKernels.Fatbin, fixedKernels.PTX = fixedFatbin, fixedPTX }
