package cpu

import (
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/internal/parallel"
)

// FirstNotFinite returns the index of the first NaN or infinity, or −1.
func FirstNotFinite(values []float32) int {
	const grain, exponent = 1 << 18, 0xff << 23
	firsts := make([]int, (len(values)+grain-1)/grain)
	parallel.For(len(values), grain, func(lo, hi int) {
		firsts[lo/grain] = slices.IndexFunc(values[lo:hi], func(v float32) bool { return math.Float32bits(v)&exponent == exponent })
	})
	for piece, first := range firsts {
		if first >= 0 {
			return piece*grain + first
		}
	}
	return -1
}
