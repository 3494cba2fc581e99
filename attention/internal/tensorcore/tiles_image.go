// Code generated from tiles.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: ec418299b1045b450a6e865225ec453d5e3c818d698a0029af4d61b489a3f8b9

//go:build !cpuonly

package tensorcore

import _ "embed"

//go:embed tiles.fatbin
var tilesFatbin []byte

//go:embed tiles.ptx.zst
var tilesPTX []byte

func init() { tilesKernels.Fatbin, tilesKernels.PTX = tilesFatbin, tilesPTX }
