// Code generated from map.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 211a7bbc285406d9b56f2a0626bffbc9062cc11dc21e128f69b06f284df7174c

//go:build !cpuonly

package pointwise

import _ "embed"

//go:embed map.fatbin
var mapImage []byte

func init() { mapKernels.Image = mapImage }
