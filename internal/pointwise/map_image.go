// Code generated from map.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: aabd5d14dd3a9e0b67d8b812c85692d7499814bb98ee67eef88d9e5158dcb5dc

//go:build !cpuonly

package pointwise

import _ "embed"

//go:embed map.fatbin
var mapImage []byte

func init() { mapKernels.Image = mapImage }
