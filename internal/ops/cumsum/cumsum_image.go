// Code generated from cumsum.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: f7410a626f9f90f9a13de3f57cd556d14d5cf457ab8b371a24fff92ff2e81524

//go:build !cpuonly

package cumsum

import _ "embed"

//go:embed cumsum.fatbin
var cumsumFatbin []byte

//go:embed cumsum.ptx.zst
var cumsumPTX []byte

func init() { cumsumKernels.Fatbin, cumsumKernels.PTX = cumsumFatbin, cumsumPTX }
