// Code generated from loss.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: b859cc66c592b5bde4062ad9cbf1c98ea01a1e32f2185e8bc95ab499cedb96ba

//go:build !cpuonly

package loss

import _ "embed"

//go:embed loss.fatbin
var lossFatbin []byte

//go:embed loss.ptx.zst
var lossPTX []byte

func init() { lossKernels.Fatbin, lossKernels.PTX = lossFatbin, lossPTX }
