// Code generated from aggregate.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: b733ffedd74ed5f6b3ce31b963a9d9cf40d162a78597bfe14cd118ae6489d60a

//go:build !cpuonly

package aggregate

import _ "embed"

//go:embed aggregate.fatbin
var aggregateFatbin []byte

//go:embed aggregate.ptx.zst
var aggregatePTX []byte

func init() { aggregateKernels.Fatbin, aggregateKernels.PTX = aggregateFatbin, aggregatePTX }
