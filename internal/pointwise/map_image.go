// Code generated from map.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 00c570a3684ecc2c3d848d53e2182b6c02c0e3ea0ee3f471498a86b951793076

//go:build !cpuonly

package pointwise

import _ "embed"

//go:embed map.fatbin
var mapImage []byte

func init() { mapKernels.Image = mapImage }
