// Code generated from blocks.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: d0cd441f8f042a58036c5ac396bf260882e76bd257a4801233f864586fabe876

//go:build !cpuonly

package masks

import _ "embed"

//go:embed blocks.fatbin
var blocksFatbin []byte

//go:embed blocks.ptx.zst
var blocksPTX []byte

func init() { blocksKernels.Fatbin, blocksKernels.PTX = blocksFatbin, blocksPTX }
