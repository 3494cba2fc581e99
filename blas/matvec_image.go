// Code generated from matvec.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 5f4e507a8e8a1efac435d81e2b8dc944abbb4cc80dfcb437d09c3b6454921423

//go:build !cpuonly

package blas

import _ "embed"

//go:embed matvec.fatbin
var matvecImage []byte

func init() { matvecKernels.Image = matvecImage }
