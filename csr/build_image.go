// Code generated from build.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 6ba1c80da72877b07531d0112d490b4f6422c748f83cbf9af3fbc74796060cc0

//go:build !cpuonly

package csr

import _ "embed"

//go:embed build.fatbin
var buildImage []byte

func init() { buildKernels.Image = buildImage }
