// Code generated from tiles.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 3fbfffbefab422ba71119e3a3a39dc89b7212b5f6b11aadde17c3c433e1a186d

//go:build !cpuonly

package tensorcore

import _ "embed"

//go:embed tiles.fatbin
var tilesFatbin []byte

//go:embed tiles.ptx.zst
var tilesPTX []byte

func init() { tilesKernels.Fatbin, tilesKernels.PTX = tilesFatbin, tilesPTX }
