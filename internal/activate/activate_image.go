// Code generated from activate.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: e92e95c8b018284f6586ac8fab6cdf9c0581c2ae469d6bc16c39718c6ad90042

//go:build !cpuonly

package activate

import _ "embed"

//go:embed activate.fatbin
var activateImage []byte

func init() { activateKernels.Image = activateImage }
