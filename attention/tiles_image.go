// Code generated from tiles.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 6f3ca9ff1e2cc00f0490e017be62c76f089e8809c632b34a8f5f51659b262945

//go:build !cpuonly

package attention

import _ "embed"

//go:embed tiles.fatbin
var tilesImage []byte

func init() { tilesKernels.Image = tilesImage }
