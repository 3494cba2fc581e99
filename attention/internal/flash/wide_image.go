// Code generated from wide.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: e39790c506908975e1d7e574f2baff90611667e9d3054291c22363aaa5c8b78f

//go:build !cpuonly

package flash

import _ "embed"

//go:embed wide.fatbin
var wideFatbin []byte

//go:embed wide.ptx.zst
var widePTX []byte

func init() { wideKernels.Fatbin, wideKernels.PTX = wideFatbin, widePTX }
