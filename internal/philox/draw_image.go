// Code generated from draw.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 261c67e80fd67c6fd4e649caa099dc432992e8121f73b5649385ceeebc881311

//go:build !cpuonly

package philox

import _ "embed"

//go:embed draw.fatbin
var drawImage []byte

func init() { drawKernels.Image = drawImage }
