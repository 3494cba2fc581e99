// Code generated from activate.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 8ace0f685404223173aed3d28560812fd025491d30e798ce65e7d3c7fb9909eb

//go:build !cpuonly

package activate

import _ "embed"

//go:embed activate.fatbin
var activateFatbin []byte

//go:embed activate.ptx.zst
var activatePTX []byte

func init() { activateKernels.Fatbin, activateKernels.PTX = activateFatbin, activatePTX }
