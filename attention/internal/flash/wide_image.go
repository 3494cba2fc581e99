// Code generated from wide.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: b5160dfd24330f21704eeac691a4aacf9871136bbc44b8915d8b0ad8a5ea517c

//go:build !cpuonly

package flash

import _ "embed"

//go:embed wide.fatbin
var wideFatbin []byte

//go:embed wide.ptx.zst
var widePTX []byte

func init() { wideKernels.Fatbin, wideKernels.PTX = wideFatbin, widePTX }
