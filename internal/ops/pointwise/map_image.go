// Code generated from map.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 9ff21ed57263c8af0431ee4ba5bf46541cb42bc0687a67e8ccbc851e5f75932e

//go:build !cpuonly

package pointwise

import _ "embed"

//go:embed map.ptx.zst
var mapPTX []byte

func init() { mapKernels.PTX = mapPTX }
