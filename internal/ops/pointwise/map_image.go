// Code generated from map.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: bafce3d0502b4b2de82001c26d59884f7a1c2231f88f5dbbcd6e19129496b991

//go:build !cpuonly

package pointwise

import _ "embed"

//go:embed map.ptx.zst
var mapPTX []byte

func init() { mapKernels.PTX = mapPTX }
