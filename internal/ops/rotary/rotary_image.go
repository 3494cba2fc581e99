// Code generated from rotary.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 36ac323ff521d8a5064994a505cffdbd456cb256161af6b9e99ca37a1b338b55

//go:build !cpuonly

package rotary

import _ "embed"

//go:embed rotary.fatbin
var rotaryFatbin []byte

//go:embed rotary.ptx.zst
var rotaryPTX []byte

func init() { rotaryKernels.Fatbin, rotaryKernels.PTX = rotaryFatbin, rotaryPTX }
