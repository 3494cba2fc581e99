//go:build (amd64 || arm64) && !purego

package simd

import "github.com/edgewise-go/edgewise/internal/num"

// runRows runs a vector loop on n elements in rows of the given width, and tells whether there is one.
func runRows[F num.Native](loop rowLoop, n, width int, operands ...[]F) bool {
	if !hasVectors {
		return false
	}
	var addresses [8]*byte
	for i, operand := range operands {
		addresses[i] = addr(operand)
	}
	if bytes := width * SizeOf[F](); SizeOf[F]() == 4 {
		rowsF32(int(loop), &addresses, n/width, bytes)
	} else {
		rowsF64(int(loop), &addresses, n/width, bytes)
	}
	return true
}

func runPhilox(words []uint32, groups int, first, draw uint64, keys *[10][2]uint32) bool {
	if hasVectors {
		var counters [PhiloxGroup / 4]uint64
		for i := range counters {
			counters[i] = first + uint64(i)
		}
		philoxBlocks(&words[0], groups, &counters, &draw, keys)
	}
	return hasVectors
}
