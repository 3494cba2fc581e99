// Code generated from rotary.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 088548149a95393cd9208fff47a6ed3187ccb821628168fcb663d599253bdfa3

//go:build !cpuonly

package rotary

import _ "embed"

//go:embed rotary.fatbin
var rotaryFatbin []byte

//go:embed rotary.ptx.zst
var rotaryPTX []byte

func init() { rotaryKernels.Fatbin, rotaryKernels.PTX = rotaryFatbin, rotaryPTX }
