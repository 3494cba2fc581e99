// Code generated from general.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: b39612d6bb5f73ce5d0ba69aa9a0382e3d474dc8dee10fb494fd937f3d328206

//go:build !cpuonly

package tensorcore

import _ "embed"

//go:embed general.fatbin
var generalFatbin []byte

//go:embed general.ptx.zst
var generalPTX []byte

func init() { generalKernels.Fatbin, generalKernels.PTX = generalFatbin, generalPTX }
