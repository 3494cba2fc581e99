// Code generated from bands.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: e6b0244c36dfaa097ca36e4bad872c3ef48d58d9794908fb9e22b1e9f2ff7857

//go:build !cpuonly

package entrywise

import _ "embed"

//go:embed bands.fatbin
var bandsFatbin []byte

//go:embed bands.ptx.zst
var bandsPTX []byte

func init() { bandsKernels.Fatbin, bandsKernels.PTX = bandsFatbin, bandsPTX }
