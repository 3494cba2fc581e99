// Code generated from fold.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 5f5656bc4d21ad29f3a272d32f3a009e1592466a299a782a6d2818926fdda727

//go:build !cpuonly

package reduce

import _ "embed"

//go:embed fold.fatbin
var foldImage []byte

func init() { foldKernels.Image = foldImage }
