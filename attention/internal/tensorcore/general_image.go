// Code generated from general.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: f7c15814fb584594c48576158377c3eaac0550544f72ebf4a6c4b757a6b19f01

//go:build !cpuonly

package tensorcore

import _ "embed"

//go:embed general.fatbin
var generalFatbin []byte

//go:embed general.ptx.zst
var generalPTX []byte

func init() { generalKernels.Fatbin, generalKernels.PTX = generalFatbin, generalPTX }
