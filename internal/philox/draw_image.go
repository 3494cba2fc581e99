// Code generated from draw.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: e301a6229c17e3d7305c549317c4db6f753704b835a4fdd285111882c638b6bd

//go:build !cpuonly

package philox

import _ "embed"

//go:embed draw.fatbin
var drawImage []byte

func init() { drawKernels.Image = drawImage }
