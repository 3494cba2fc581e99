// Code generated from entropy.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 2eabc3f4437434147568504a9d0d6cc3e9436c704809ea313f18b66d9097a990

//go:build !cpuonly

package loss

import _ "embed"

//go:embed entropy.fatbin
var entropyFatbin []byte

//go:embed entropy.ptx.zst
var entropyPTX []byte

func init() { entropyKernels.Fatbin, entropyKernels.PTX = entropyFatbin, entropyPTX }
