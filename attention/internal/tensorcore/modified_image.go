// Code generated from modified.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: bd359ccad9a77ea48ada414534deeb4da87ce1a624c86cd129f66001cc7ca10d

//go:build !cpuonly

package tensorcore

import _ "embed"

//go:embed modified.ptx.zst
var modifiedPTX []byte

func init() { modifiedKernels.PTX = modifiedPTX }
