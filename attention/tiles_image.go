// Code generated from tiles.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: fdc1a37d803de95eb41398376e6e0e7b91d5cd6ee816dac94fe192cd5970ce24

//go:build !cpuonly

package attention

import _ "embed"

//go:embed tiles.fatbin
var tilesFatbin []byte

//go:embed tiles.ptx.zst
var tilesPTX []byte

func init() { tilesKernels.Fatbin, tilesKernels.PTX = tilesFatbin, tilesPTX }
