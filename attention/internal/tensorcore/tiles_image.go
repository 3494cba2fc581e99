// Code generated from tiles.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 60216ae0e7856b726b855e51619b5a6c2697e52bdd6d890d12e57b4b7e26026e

//go:build !cpuonly

package tensorcore

import _ "embed"

//go:embed tiles.fatbin
var tilesFatbin []byte

//go:embed tiles.ptx.zst
var tilesPTX []byte

func init() { tilesKernels.Fatbin, tilesKernels.PTX = tilesFatbin, tilesPTX }
