// Code generated from mirror.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 3e88de9241fc1717ff5fd3d1c045a9c705ea6e80d64efcc35ee7783b07757856

//go:build !cpuonly

package sparse

import _ "embed"

//go:embed mirror.fatbin
var mirrorImage []byte

func init() { mirrorKernels.Image = mirrorImage }
