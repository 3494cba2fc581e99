// Code generated from order.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: e0c1d2cfead87bd554a3289652e1f8522d195c74fae30d82361da0e6b3f6efc3

//go:build !cpuonly

package order

import _ "embed"

//go:embed order.fatbin
var orderFatbin []byte

//go:embed order.ptx.zst
var orderPTX []byte

func init() { orderKernels.Fatbin, orderKernels.PTX = orderFatbin, orderPTX }
