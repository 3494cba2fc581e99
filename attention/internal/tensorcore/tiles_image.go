// Code generated from tiles.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: acb187859c917b9ae7f97066335a818f17f9ef304ddfdd4ee8d935cafc83e1b0

//go:build !cpuonly

package tensorcore

import _ "embed"

//go:embed tiles.fatbin
var tilesFatbin []byte

//go:embed tiles.ptx.zst
var tilesPTX []byte

func init() { tilesKernels.Fatbin, tilesKernels.PTX = tilesFatbin, tilesPTX }
