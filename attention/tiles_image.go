// Code generated from tiles.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 886656a90c47258a959174e4f9105e8870285cd47b4efbd2c3efd68610889fe1

//go:build !cpuonly

package attention

import _ "embed"

//go:embed tiles.fatbin
var tilesImage []byte

func init() { tilesKernels.Image = tilesImage }
