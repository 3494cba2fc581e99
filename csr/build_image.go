// Code generated from build.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 30b167e2d663408293ad126237ca12f0e86473442e5032dbe76b909e2b9ced48

//go:build !cpuonly

package csr

import _ "embed"

//go:embed build.fatbin
var buildImage []byte

func init() { buildKernels.Image = buildImage }
