// Code generated from sddmm.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 9603f82d77317cd9e7e2b724d5edefd460e06ab85fe4189409a583c6793a34d0

//go:build !cpuonly

package sddmm

import _ "embed"

//go:embed sddmm.fatbin
var sddmmImage []byte

func init() { sddmmKernels.Image = sddmmImage }
