// Code generated from fold.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: df82add0deac8dac5379daa62db7acf50c00cbbed2c57596bfc99c96b892ca65

//go:build !cpuonly

package reduce

import _ "embed"

//go:embed fold.fatbin
var foldImage []byte

func init() { foldKernels.Image = foldImage }
