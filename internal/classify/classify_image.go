// Code generated from classify.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 73aa936bdb5ba8d0079136de09fa7a1e04935a9bc03757bd08decdf2740f8f86

//go:build !cpuonly

package classify

import _ "embed"

//go:embed classify.fatbin
var classifyImage []byte

func init() { classifyKernels.Image = classifyImage }
