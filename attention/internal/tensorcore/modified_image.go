// Code generated from modified.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: c2227190fac0bf61685909c161b8493d99bd620492d755e58c765a8d0b235e64

//go:build !cpuonly

package tensorcore

import _ "embed"

//go:embed modified.ptx.zst
var modifiedPTX []byte

func init() { modifiedKernels.PTX = modifiedPTX }
