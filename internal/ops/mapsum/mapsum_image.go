// Code generated from mapsum.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 120fa0143523d082a7fdf236659620ef686bf4ae706362e77e037aa0ec79c0e8

//go:build !cpuonly

package mapsum

import _ "embed"

//go:embed mapsum.ptx.zst
var mapsumPTX []byte

func init() { mapsumKernels.PTX = mapsumPTX }
