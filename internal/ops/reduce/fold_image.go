// Code generated from fold.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: bbe1f0b4a3361a291dc802f9595a25d4e913deee65ae0fdf10d8131a06af9c03

//go:build !cpuonly

package reduce

import _ "embed"

//go:embed fold.fatbin
var foldFatbin []byte

//go:embed fold.ptx.zst
var foldPTX []byte

func init() { foldKernels.Fatbin, foldKernels.PTX = foldFatbin, foldPTX }
