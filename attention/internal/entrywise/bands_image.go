// Code generated from bands.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 1d272a91cf6bb61a8c96aa103f04dc705e3307f60b22c33bada477257921be94

//go:build !cpuonly

package entrywise

import _ "embed"

//go:embed bands.fatbin
var bandsFatbin []byte

//go:embed bands.ptx.zst
var bandsPTX []byte

func init() { bandsKernels.Fatbin, bandsKernels.PTX = bandsFatbin, bandsPTX }
