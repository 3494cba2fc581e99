// Code generated from bands.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 4fa78a1ad6e41ce5dd3ab02bca35e767056a86e2c81c86f90e42f6c4f6b8e9de

//go:build !cpuonly

package entrywise

import _ "embed"

//go:embed bands.fatbin
var bandsFatbin []byte

//go:embed bands.ptx.zst
var bandsPTX []byte

func init() { bandsKernels.Fatbin, bandsKernels.PTX = bandsFatbin, bandsPTX }
