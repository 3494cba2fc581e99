// Code generated from entries.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 61bc499b41fdaddbb8113aa314d6d928cd838badd126f39b93b3bbd58fd6f9e7

//go:build !cpuonly

package attention

import _ "embed"

//go:embed entries.fatbin
var entriesImage []byte

func init() { entriesKernels.Image = entriesImage }
