// Code generated from pattern.cu by go generate ./internal/kernel. DO NOT EDIT.
// Source digest: 571d9daf503146d170189e9fa90b008ed4a9584fc88ee3c9043c13c1e157d6a0

//go:build !cpuonly

package spgemm

import _ "embed"

//go:embed pattern.fatbin
var patternFatbin []byte

//go:embed pattern.ptx.zst
var patternPTX []byte

func init() { patternKernels.Fatbin, patternKernels.PTX = patternFatbin, patternPTX }
