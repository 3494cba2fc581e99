// Code generated from classify.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 1215be4b61ec352e10ac3d64d1526a1d7db7384e44f853d267135e81750d24b9

//go:build !cpuonly

package classify

import _ "embed"

//go:embed classify.fatbin
var classifyImage []byte

func init() { classifyKernels.Image = classifyImage }
