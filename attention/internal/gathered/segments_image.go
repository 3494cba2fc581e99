// Code generated from segments.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 3e9cfbb4c4eb494804e4e27f36ad5530764cb212c93353f7b11ff074d8a614f3

//go:build !cpuonly

package gathered

import _ "embed"

//go:embed segments.fatbin
var segmentsFatbin []byte

//go:embed segments.ptx.zst
var segmentsPTX []byte

func init() { segmentsKernels.Fatbin, segmentsKernels.PTX = segmentsFatbin, segmentsPTX }
