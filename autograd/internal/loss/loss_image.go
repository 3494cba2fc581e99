// Code generated from loss.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 6a2b16f754036880d153c6edf369348f9deeef072eb82ec19010344bfdf259d0

//go:build !cpuonly

package loss

import _ "embed"

//go:embed loss.fatbin
var lossFatbin []byte

//go:embed loss.ptx.zst
var lossPTX []byte

func init() { lossKernels.Fatbin, lossKernels.PTX = lossFatbin, lossPTX }
