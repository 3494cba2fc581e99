// Code generated from cumsum.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 9747ef98adf3c06830e1ec2e564746ff83adc4df53ea073f7f3a80e6f1d64375

//go:build !cpuonly

package cumsum

import _ "embed"

//go:embed cumsum.fatbin
var cumsumFatbin []byte

//go:embed cumsum.ptx.zst
var cumsumPTX []byte

func init() { cumsumKernels.Fatbin, cumsumKernels.PTX = cumsumFatbin, cumsumPTX }
