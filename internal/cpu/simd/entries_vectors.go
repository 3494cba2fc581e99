//go:build (amd64 || arm64) && !purego

package simd

import (
	"unsafe"

	"github.com/edgewise-go/edgewise/internal/num"
)

func leaksVectors[F num.Native](dst, z []F, slope F) {
	if SizeOf[F]() == 4 {
		leaksF32(addr(dst), addr(z), addr([]F{slope}), nil, 4*len(z))
	} else {
		leaksF64(addr(dst), addr(z), addr([]F{slope}), nil, 8*len(z))
	}
}

func entryWordsVectors(words []uint32, rows, cols []int32, draw *EntryDraw) {
	entryWordsF32(addr(words), addr(rows), addr(cols), (*byte)(unsafe.Pointer(draw)), 4*len(words))
}
