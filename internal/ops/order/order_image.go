// Code generated from order.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 5a6dd00c92731bca0519be00bc7189423b43aa80676695f0a053285fc8aaeff9

//go:build !cpuonly

package order

import _ "embed"

//go:embed order.fatbin
var orderFatbin []byte

//go:embed order.ptx.zst
var orderPTX []byte

func init() { orderKernels.Fatbin, orderKernels.PTX = orderFatbin, orderPTX }
