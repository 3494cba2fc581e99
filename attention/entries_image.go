// Code generated from entries.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: d1659b8b8ceec72bdeccb82b7c5b9246a90ebd2bd0612d32368b13cd70c5af47

//go:build !cpuonly

package attention

import _ "embed"

//go:embed entries.fatbin
var entriesImage []byte

func init() { entriesKernels.Image = entriesImage }
