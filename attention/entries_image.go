// Code generated from entries.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 977161fd20fb6493f0369ac17903db6e2ebaa2c7a9af9b7c67b313d79ae2520a

//go:build !cpuonly

package attention

import _ "embed"

//go:embed entries.fatbin
var entriesImage []byte

func init() { entriesKernels.Image = entriesImage }
