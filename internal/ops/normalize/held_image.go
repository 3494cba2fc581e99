// Code generated from held.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: eaed072d890165def6b0ea468a26424eba3629542d968d69f15f782aacf0f7ca

//go:build !cpuonly

package normalize

import _ "embed"

//go:embed held.fatbin
var heldFatbin []byte

//go:embed held.ptx.zst
var heldPTX []byte

func init() { heldKernels.Fatbin, heldKernels.PTX = heldFatbin, heldPTX }
