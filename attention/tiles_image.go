// Code generated from tiles.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 1b6fbd0aff2ebf1c7d669c53cf58035258b6bbb989cb00d871d926342f2479a4

//go:build !cpuonly

package attention

import _ "embed"

//go:embed tiles.fatbin
var tilesFatbin []byte

//go:embed tiles.ptx.zst
var tilesPTX []byte

func init() { tilesKernels.Fatbin, tilesKernels.PTX = tilesFatbin, tilesPTX }
