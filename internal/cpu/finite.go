package cpu

import (
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

// FirstNotFinite returns the index of the first NaN or infinity, or −1.
func FirstNotFinite(values []float32) int {
	const exponent = 0xff << 23
	return firstInPieces(values, func(piece []float32) int {
		return slices.IndexFunc(piece, func(v float32) bool { return math.Float32bits(v)&exponent == exponent })
	})
}

// FirstNotFiniteHalf is [FirstNotFinite] for float16.
func FirstNotFiniteHalf(values []half.Float16) int {
	const exponent = 0x1f << 10
	return firstInPieces(values, func(piece []half.Float16) int {
		return slices.IndexFunc(piece, func(v half.Float16) bool { return v.Bits()&exponent == exponent })
	})
}

func firstInPieces[T any](values []T, find func(piece []T) int) int {
	const grain = 1 << 18
	firsts := make([]int, (len(values)+grain-1)/grain)
	parallel.For(len(values), grain, func(lo, hi int) { firsts[lo/grain] = find(values[lo:hi]) })
	for piece, first := range firsts {
		if first >= 0 {
			return piece*grain + first
		}
	}
	return -1
}
