// Code generated from wide.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 845dc1b5f673f036a0bbc93fe8f37f5b3994f6931bbfa3ee4c480a876d051368

//go:build !cpuonly

package flash

import _ "embed"

//go:embed wide.fatbin
var wideFatbin []byte

//go:embed wide.ptx.zst
var widePTX []byte

func init() { wideKernels.Fatbin, wideKernels.PTX = wideFatbin, widePTX }
