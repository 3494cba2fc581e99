//go:build !purego

package simd

import "github.com/edgewise-go/edgewise/internal/num"

// runRows runs a vector loop on n elements in rows of the given width, and tells whether there is one.
func runRows[F num.Native](loop rowLoop, n, width int, operands ...[]F) bool {
	if !hasAVX2 {
		return false
	}
	var addresses [8]*byte
	for i, operand := range operands {
		addresses[i] = addr(operand)
	}
	if bytes := width * SizeOf[F](); SizeOf[F]() == 4 {
		rowsF32(int(loop), &addresses, n/width, bytes, mask(bytes%vectorBytes))
	} else {
		rowsF64(int(loop), &addresses, n/width, bytes, mask(bytes%vectorBytes))
	}
	return true
}

func runPhilox(words []uint32, groups int, first, draw uint64, keys *[10][2]uint32) bool {
	if hasAVX2 {
		philoxBlocks(&words[0], groups, first, draw, keys)
	}
	return hasAVX2
}
