// Code generated from modified.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 08ed6e2d1b7f87c2bff0bc85b6cdfec5ec56962f463289c187728d7122ce4448

//go:build !cpuonly

package decode

import _ "embed"

//go:embed modified.ptx.zst
var modifiedPTX []byte

func init() { modifiedKernels.PTX = modifiedPTX }
