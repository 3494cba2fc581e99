// Code generated from matvec.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 02e1615da18fa6b06f5f7708731ea22043028f2537a50ab66147dd253d2de746

//go:build !cpuonly

package blas

import _ "embed"

//go:embed matvec.fatbin
var matvecImage []byte

func init() { matvecKernels.Image = matvecImage }
