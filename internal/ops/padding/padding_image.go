// Code generated from padding.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: fd1717d7d44b2e88de25c5ef69298093d05ce98817b5ecb913772a05164d6cf3

//go:build !cpuonly

package padding

import _ "embed"

//go:embed padding.fatbin
var paddingFatbin []byte

//go:embed padding.ptx.zst
var paddingPTX []byte

func init() { paddingKernels.Fatbin, paddingKernels.PTX = paddingFatbin, paddingPTX }
