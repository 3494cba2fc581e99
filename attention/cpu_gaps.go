package attention

import (
	"math"

	"github.com/edgewise-go/edgewise/internal/cpu"
	"github.com/edgewise-go/edgewise/internal/cpu/simd"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// gaps lists, in order, the entries of a chunk that take no part in a sum. A factor
// of 0 is not enough for them, since the row that it multiplies can hold NaN.
type gaps []int32

// listFlagged turns a 0 or a 1 for each entry into the list of those with a 1, in place.
func listFlagged(flags []int32) gaps {
	n := int32(0)
	for e, flag := range flags {
		flags[n] = int32(e)
		n += flag
	}
	return flags[:n]
}

// findMasked fills ch.masked.
func (ch *chunk[F]) findMasked(scores []F) {
	if ch.masked = nil; finite(scores) {
		return
	}
	flags, never := ch.gapRoom[0][:len(scores)], F(math.Inf(-1))
	for e, score := range scores {
		if flags[e] = 0; score == never {
			flags[e] = 1
		}
	}
	ch.masked = listFlagged(flags)
}

// clearAt zeroes the values of the gaps.
func clearAt[F num.Native](values []F, g gaps) {
	for _, e := range g {
		values[e] = 0
	}
}

// without returns ch and its values, less the gaps. The result lasts until the next
// call, and may be empty.
func (ch *chunk[F]) without(g gaps, values []F) (*chunk[F], []F) {
	if len(g) == 0 {
		return ch, values
	}
	if ch.spare == nil {
		ch.spare = new(chunk[F])
	}
	// before[e] counts the entries ahead of e that stay. It spares the loops a
	// branch that dropout would make unpredictable.
	rest, before := ch.spare, ch.before[:len(values)+1]
	for e := range before {
		before[e] = 1
	}
	for _, e := range g {
		before[e] = 0
	}
	n := int32(0)
	for e, v := range values {
		rest.rowRoom[n], rest.colRoom[n], rest.room[0][n] = ch.rows[e], ch.cols[e], v
		before[e], n = n, n+before[e]
	}
	before[len(values)] = n
	rest.first, rest.transposed, rest.rowPtr = ch.first, ch.transposed, rest.rowPtr[:0]
	for _, end := range ch.rowPtr {
		rest.rowPtr = append(rest.rowPtr, before[end])
	}
	rest.rows, rest.cols, rest.onward = rest.rowRoom[:n], rest.colRoom[:n], rest.colRoom[:n]
	return rest, rest.values(0)
}

// finiteRows is finite for the given rows of x.
func finiteRows[F num.Native](x cpu.Dense[F], rows []int32, width int) bool {
	for _, row := range rows {
		if !finite(sparse.Row(x, int(row), width)) {
			return false
		}
	}
	return true
}

// finite is false if x has a NaN or an infinity, and also if its squares overflow.
// It takes the product of x with itself, because that is a vector loop.
func finite[F num.Native](x []F) bool {
	var squares [1]F
	first, row := [1]int32{}, cpu.Dense[F]{Data: x, Stride: len(x)}
	simd.Dots(squares[:], 1, row, first[:], row, first[:], 0, len(x))
	return squares[0]*0 == 0
}
