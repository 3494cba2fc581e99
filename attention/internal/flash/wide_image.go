// Code generated from wide.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: d7bf824ca563f1ec3919618b92d2989abc45ff4a796e31c243912af59aad63a9

//go:build !cpuonly

package flash

import _ "embed"

//go:embed wide.fatbin
var wideFatbin []byte

//go:embed wide.ptx.zst
var widePTX []byte

func init() { wideKernels.Fatbin, wideKernels.PTX = wideFatbin, widePTX }
