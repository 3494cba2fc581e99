// Code generated from activate.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 415ffb651bad80f72575f0338a36bcd1e34203fe1bbbef29a69c5cf480c9b942

//go:build !cpuonly

package activate

import _ "embed"

//go:embed activate.fatbin
var activateImage []byte

func init() { activateKernels.Image = activateImage }
