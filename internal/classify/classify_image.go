// Code generated from classify.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: f48eb874f492703613cf9b51767cd8ca3bae086d3b1721d25add7be84da91228

//go:build !cpuonly

package classify

import _ "embed"

//go:embed classify.fatbin
var classifyFatbin []byte

//go:embed classify.ptx.zst
var classifyPTX []byte

func init() { classifyKernels.Fatbin, classifyKernels.PTX = classifyFatbin, classifyPTX }
