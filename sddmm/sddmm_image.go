// Code generated from sddmm.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 6fa55515a72e688d35cb0e2d204d6b17c2af68d5ed059bab32d5fea579ec2d03

//go:build !cpuonly

package sddmm

import _ "embed"

//go:embed sddmm.fatbin
var sddmmImage []byte

func init() { sddmmKernels.Image = sddmmImage }
