// Code generated from pages.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: aee36d09ddab3294fed884d2bff3efd18e6dd32b787e6732c08daa9c1828101e

//go:build !cpuonly

package decode

import _ "embed"

//go:embed pages.fatbin
var pagesFatbin []byte

//go:embed pages.ptx.zst
var pagesPTX []byte

func init() { pagesKernels.Fatbin, pagesKernels.PTX = pagesFatbin, pagesPTX }
