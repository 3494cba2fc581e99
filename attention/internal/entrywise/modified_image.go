// Code generated from modified.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 400fe3349fd2379c44c02ae5fdb8f2087792321907bcc16d3fb21cd50849ab39

//go:build !cpuonly

package entrywise

import _ "embed"

//go:embed modified.ptx.zst
var modifiedPTX []byte

func init() { modifiedKernels.PTX = modifiedPTX }
