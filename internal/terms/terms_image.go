// Code generated from terms.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 8c0e64c71a80e0cdc7005cf1f769e45c335cc712798104bad252677a843f607d

//go:build !cpuonly

package terms

import _ "embed"

//go:embed terms.fatbin
var termsImage []byte

func init() { termsKernels.Image = termsImage }
