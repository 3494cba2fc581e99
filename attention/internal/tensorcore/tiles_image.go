// Code generated from tiles.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 8a3316be21f8235e0bb350cc8ca5103bd8470fe3a9640ba53008c8a59326221e

//go:build !cpuonly

package tensorcore

import _ "embed"

//go:embed tiles.fatbin
var tilesFatbin []byte

//go:embed tiles.ptx.zst
var tilesPTX []byte

func init() { tilesKernels.Fatbin, tilesKernels.PTX = tilesFatbin, tilesPTX }
