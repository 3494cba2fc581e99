// Code generated from pages.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 2edaae36b9d4c75aa2b38f23777d99c47f6c79f416d2ec5ae502dcbccafa565f

//go:build !cpuonly

package decode

import _ "embed"

//go:embed pages.fatbin
var pagesFatbin []byte

//go:embed pages.ptx.zst
var pagesPTX []byte

func init() { pagesKernels.Fatbin, pagesKernels.PTX = pagesFatbin, pagesPTX }
