// Code generated from index.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: da82ad01ca3b17f6f7de78b929584e5e4ec37db3ffc7d00cdb39833a6834f28b

//go:build !cpuonly

package indexing

import _ "embed"

//go:embed index.fatbin
var indexImage []byte

func init() { indexKernels.Image = indexImage }
