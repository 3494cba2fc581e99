// Code generated from build.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 7ce1041b5c8aa6f4fdc506a70d3e8763b6424722d90971686b8b5984ec29cb47

//go:build !cpuonly

package csr

import _ "embed"

//go:embed build.fatbin
var buildImage []byte

func init() { buildKernels.Image = buildImage }
