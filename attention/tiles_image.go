// Code generated from tiles.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 0b7752d4f5bcfd0f222ca3097afe41452ff156fa30353a9e0508528f672c639e

//go:build !cpuonly

package attention

import _ "embed"

//go:embed tiles.fatbin
var tilesFatbin []byte

//go:embed tiles.ptx.zst
var tilesPTX []byte

func init() { tilesKernels.Fatbin, tilesKernels.PTX = tilesFatbin, tilesPTX }
