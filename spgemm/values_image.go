// Code generated from values.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 480696212708467f5e5b99a79ef0ce4ffac7fbcd8902055bf577e118b9c5e2e9

//go:build !cpuonly

package spgemm

import _ "embed"

//go:embed values.fatbin
var valuesFatbin []byte

//go:embed values.ptx.zst
var valuesPTX []byte

func init() { valuesKernels.Fatbin, valuesKernels.PTX = valuesFatbin, valuesPTX }
