// Code generated from probe.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: d0299b3d903d10fbb94e0f7226ec64c6f446df988e48818ae53c34e54628abc1

//go:build !cpuonly

package cuda

import _ "embed"

//go:embed probe.fatbin
var probeFatbin []byte

//go:embed probe.ptx.zst
var probePTX []byte

func init() { probeKernels.Fatbin, probeKernels.PTX = probeFatbin, probePTX }
