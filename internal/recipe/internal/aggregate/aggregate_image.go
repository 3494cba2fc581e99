// Code generated from aggregate.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 151e87a1c616f349fcb7b93ca6f1221ab8c9e1c325e70964364a54f14652d78c

//go:build !cpuonly

package aggregate

import _ "embed"

//go:embed aggregate.fatbin
var aggregateFatbin []byte

//go:embed aggregate.ptx.zst
var aggregatePTX []byte

func init() { aggregateKernels.Fatbin, aggregateKernels.PTX = aggregateFatbin, aggregatePTX }
