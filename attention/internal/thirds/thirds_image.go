// Code generated from thirds.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 0d9b8275d4b88ee224e83b2f3ade729b5d9276f2be29736082b85181d408f45e

//go:build !cpuonly

package thirds

import _ "embed"

//go:embed thirds.fatbin
var thirdsFatbin []byte

//go:embed thirds.ptx.zst
var thirdsPTX []byte

func init() { thirdsKernels.Fatbin, thirdsKernels.PTX = thirdsFatbin, thirdsPTX }
