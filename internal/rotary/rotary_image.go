// Code generated from rotary.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: ab2b894264b6951e21adbf28de9d140d135f6d2994e167b265c4f7ad7fa64878

//go:build !cpuonly

package rotary

import _ "embed"

//go:embed rotary.fatbin
var rotaryImage []byte

func init() { rotaryKernels.Image = rotaryImage }
