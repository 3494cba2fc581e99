// Code generated from backward.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: a99c89de0500e436a4248d1a2247e2d0a5ca35686bd2536bea2fd94993e21924

//go:build !cpuonly

package flash

import _ "embed"

//go:embed backward.fatbin
var backwardFatbin []byte

//go:embed backward.ptx.zst
var backwardPTX []byte

func init() { backwardKernels.Fatbin, backwardKernels.PTX = backwardFatbin, backwardPTX }
