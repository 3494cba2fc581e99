// Code generated from entropy.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 9e1c5dae8f9ae808a7455ac9806e49c959294c6ac39bcd7b4d05d5c95c716bd3

//go:build !cpuonly

package loss

import _ "embed"

//go:embed entropy.fatbin
var entropyFatbin []byte

//go:embed entropy.ptx.zst
var entropyPTX []byte

func init() { entropyKernels.Fatbin, entropyKernels.PTX = entropyFatbin, entropyPTX }
