package gustavson

import (
	"math"
	"math/bits"
	"slices"
)

// accumulator sums one sparse row after another, and gives each in the order of its columns
// without sorting.
type accumulator struct {
	sums []float64
	// A bit of low tells that a column has a sum, one of middle that a word of low is not 0,
	// and one of high the same of middle.
	low, middle, high []uint64
}

// nothing is the sum of no terms. Unlike +0, it changes no number that it is added to.
var nothing = math.Copysign(0, -1)

func newAccumulator(cols int) *accumulator {
	return &accumulator{slices.Repeat([]float64{nothing}, cols), make([]uint64, cols>>6+1), make([]uint64, cols>>12+1), make([]uint64, cols>>18+1)}
}

// add adds some rows of a matrix, each times its factor.
func (r *accumulator) add(rows []int32, factors []float64, rowPtr, colIdx []int32, values []float64) {
	sums, low, middle, high := r.sums, r.low, r.middle, r.high
	for i, k := range rows {
		factor, values := factors[i], values[rowPtr[k]:]
		for e, j := range colIdx[rowPtr[k]:rowPtr[k+1]] {
			sums[j] += float64(factor * values[e]) // The conversion forbids a fused multiply-add.
			set(low, middle, high, j)
		}
	}
}

// mark is add for a row whose sums are not wanted.
func (r *accumulator) mark(rows, rowPtr, colIdx []int32) {
	for _, k := range rows {
		for _, j := range colIdx[rowPtr[k]:rowPtr[k+1]] {
			set(r.low, r.middle, r.high, j)
		}
	}
}

func set(low, middle, high []uint64, j int32) {
	low[j>>6] |= 1 << (j & 63)
	middle[j>>12] |= 1 << (j >> 6 & 63)
	high[j>>18] |= 1 << (j >> 12 & 63)
}

// drain moves the row to cols, which has its length, and to sums.
func (r *accumulator) drain(cols []int32, sums []float64) {
	n, nothing := 0, nothing
	for h := 0; n < len(cols); h++ {
		for high := take(&r.high[h]); high != 0; high &= high - 1 {
			m := h<<6 | bits.TrailingZeros64(high)
			for middle := take(&r.middle[m]); middle != 0; middle &= middle - 1 {
				l := m<<6 | bits.TrailingZeros64(middle)
				for low := take(&r.low[l]); low != 0; low &= low - 1 {
					j := l<<6 | bits.TrailingZeros64(low)
					cols[n], sums[n], r.sums[j] = int32(j), r.sums[j], nothing
					n++
				}
			}
		}
	}
}

func take(word *uint64) (was uint64) {
	was, *word = *word, 0
	return was
}
