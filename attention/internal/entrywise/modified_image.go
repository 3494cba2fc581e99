// Code generated from modified.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: d496c0278b2543a4bdd6e01b57edaa446015eb13a3f672a4cbde140c26de58bf

//go:build !cpuonly

package entrywise

import _ "embed"

//go:embed modified.ptx.zst
var modifiedPTX []byte

func init() { modifiedKernels.PTX = modifiedPTX }
