// Code generated from sddmm.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: a2f6e958a7e0abaccd8c46d44507e9011ab4c608b965bc76146ebc3c8447b54c

//go:build !cpuonly

package sddmm

import _ "embed"

//go:embed sddmm.fatbin
var sddmmImage []byte

func init() { sddmmKernels.Image = sddmmImage }
