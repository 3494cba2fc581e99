// Code generated from segments.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 0222893e76155b90fbd5433d53b6d309dc2a1d44a15c8a1dd366fbcac9476411

//go:build !cpuonly

package gathered

import _ "embed"

//go:embed segments.fatbin
var segmentsFatbin []byte

//go:embed segments.ptx.zst
var segmentsPTX []byte

func init() { segmentsKernels.Fatbin, segmentsKernels.PTX = segmentsFatbin, segmentsPTX }
