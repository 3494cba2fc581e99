// Code generated from terms.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 20f54528aaf67905be90569a4c230017bc9d49345de2e45ae886e54761bb1771

//go:build !cpuonly

package gatscore

import _ "embed"

//go:embed terms.fatbin
var termsFatbin []byte

//go:embed terms.ptx.zst
var termsPTX []byte

func init() { termsKernels.Fatbin, termsKernels.PTX = termsFatbin, termsPTX }
