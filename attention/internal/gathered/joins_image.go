// Code generated from joins.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: d4bbd85fdf136080beff83a91d3142c9e0458eb41354a5ee9032d5251d384e87

//go:build !cpuonly

package gathered

import _ "embed"

//go:embed joins.fatbin
var joinsFatbin []byte

//go:embed joins.ptx.zst
var joinsPTX []byte

func init() { joinsKernels.Fatbin, joinsKernels.PTX = joinsFatbin, joinsPTX }
