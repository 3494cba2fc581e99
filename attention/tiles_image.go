// Code generated from tiles.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: aef690e1ad3faba9ca932467aa3203e9edf0c4f3d1a171acb68b8f7ccbf95cc4

//go:build !cpuonly

package attention

import _ "embed"

//go:embed tiles.fatbin
var tilesFatbin []byte

//go:embed tiles.ptx.zst
var tilesPTX []byte

func init() { tilesKernels.Fatbin, tilesKernels.PTX = tilesFatbin, tilesPTX }
