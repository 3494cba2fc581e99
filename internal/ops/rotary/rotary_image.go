// Code generated from rotary.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 538f72e94accc569d3040f580885ab24ee13d180961598e0d1b87cc78e649e2a

//go:build !cpuonly

package rotary

import _ "embed"

//go:embed rotary.fatbin
var rotaryFatbin []byte

//go:embed rotary.ptx.zst
var rotaryPTX []byte

func init() { rotaryKernels.Fatbin, rotaryKernels.PTX = rotaryFatbin, rotaryPTX }
