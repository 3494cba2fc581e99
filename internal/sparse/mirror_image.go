// Code generated from mirror.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 9531c0f8a79e5f6d2b99bfac55ca60c86cfc469f8e485082cc7acbb84b58e9f6

//go:build !cpuonly

package sparse

import _ "embed"

//go:embed mirror.fatbin
var mirrorFatbin []byte

//go:embed mirror.ptx.zst
var mirrorPTX []byte

func init() { mirrorKernels.Fatbin, mirrorKernels.PTX = mirrorFatbin, mirrorPTX }
