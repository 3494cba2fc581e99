// Code generated from build.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 86e1626f66a9900668e3b24063a642341e62f4e523c9bd2bdd1931fbcd9bc002

//go:build !cpuonly

package csr

import _ "embed"

//go:embed build.fatbin
var buildImage []byte

func init() { buildKernels.Image = buildImage }
