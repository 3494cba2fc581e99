// Code generated from values.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 1256dfe38ba33efec42bf0cf9d40007a2ddce5587c334e0d5dcb03e3f0994637

//go:build !cpuonly

package spgemm

import _ "embed"

//go:embed values.fatbin
var valuesFatbin []byte

//go:embed values.ptx.zst
var valuesPTX []byte

func init() { valuesKernels.Fatbin, valuesKernels.PTX = valuesFatbin, valuesPTX }
