// Code generated from forward.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: dc9a348f2fa2b3dcb76597abf579198cb9891bec1c78c0a167c9a4ac5cd137c3

//go:build !cpuonly

package flash

import _ "embed"

//go:embed forward.fatbin
var forwardFatbin []byte

//go:embed forward.ptx.zst
var forwardPTX []byte

func init() { forwardKernels.Fatbin, forwardKernels.PTX = forwardFatbin, forwardPTX }
