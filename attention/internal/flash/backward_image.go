// Code generated from backward.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 9459279e640f33e6a01b2f1f491caff6a1a3fb1fb7681215bf358485130ce24b

//go:build !cpuonly

package flash

import _ "embed"

//go:embed backward.fatbin
var backwardFatbin []byte

//go:embed backward.ptx.zst
var backwardPTX []byte

func init() { backwardKernels.Fatbin, backwardKernels.PTX = backwardFatbin, backwardPTX }
