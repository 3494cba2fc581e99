// Code generated from thirds.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 64cbdbbd453ba6165c44253b6e1987bbeed023dabef926c24b7306c64c55fd6f

//go:build !cpuonly

package thirds

import _ "embed"

//go:embed thirds.fatbin
var thirdsFatbin []byte

//go:embed thirds.ptx.zst
var thirdsPTX []byte

func init() { thirdsKernels.Fatbin, thirdsKernels.PTX = thirdsFatbin, thirdsPTX }
