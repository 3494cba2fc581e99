package chunk

import (
	"math"

	"github.com/edgewise-go/edgewise/internal/cpu"
	"github.com/edgewise-go/edgewise/internal/cpu/simd"
	"github.com/edgewise-go/edgewise/internal/num"
)

// Excluded lists, in order, the entries of a chunk that take no part in a sum. A factor
// of 0 is not enough for them, since the row that it multiplies can hold NaN.
type Excluded []int32

// listFlagged turns a 0 or a 1 for each entry into the list of those with a 1, in place.
func listFlagged(flags []int32) Excluded {
	n := int32(0)
	for e, flag := range flags {
		flags[n] = int32(e)
		n += flag
	}
	return flags[:n]
}

// Masked lists, in room, the scores that are −Inf.
func Masked[F num.Native](room []int32, scores []F) Excluded {
	if Finite(scores) {
		return nil
	}
	flags, never := room[:len(scores)], F(math.Inf(-1))
	for e, score := range scores {
		if flags[e] = 0; score == never {
			flags[e] = 1
		}
	}
	return listFlagged(flags)
}

// FindMasked fills ch.Masked.
func (ch *Chunk[F]) FindMasked(scores []F) { ch.Masked = Masked(ch.excludedRoom[0][:], scores) }

// FindSkipped fills ch.Skipped with the masked entries, and those that flag marks as
// dropped. It is given a word for each entry, and sets each to 1 if so, and else to 0.
func (ch *Chunk[F]) FindSkipped(flag func(dropped []int32)) {
	flags := ch.excludedRoom[1][:len(ch.cols)]
	flag(flags)
	for _, e := range ch.Masked {
		flags[e] = 1
	}
	ch.Skipped = listFlagged(flags)
}

// Clear zeroes the values of the excluded entries.
func Clear[F num.Native](values []F, excluded Excluded) {
	for _, e := range excluded {
		values[e] = 0
	}
}

// Without returns ch and its values, less the excluded entries. The result lasts
// until the next call, and may be empty.
func (ch *Chunk[F]) Without(excluded Excluded, values []F) (*Chunk[F], []F) {
	if len(excluded) == 0 {
		return ch, values
	}
	if ch.spare == nil {
		ch.spare = new(Chunk[F])
	}
	// before[e] counts the entries ahead of e that stay. It spares the loops a
	// branch that dropout would make unpredictable.
	rest, before := ch.spare, ch.before[:len(values)+1]
	for e := range before {
		before[e] = 1
	}
	for _, e := range excluded {
		before[e] = 0
	}
	n := int32(0)
	for e, v := range values {
		rest.rowRoom[n], rest.colRoom[n], rest.room[0][n] = ch.Rows[e], ch.cols[e], v
		before[e], n = n, n+before[e]
	}
	before[len(values)] = n
	rest.First, rest.Transposed, rest.RowPtr = ch.First, ch.Transposed, rest.RowPtr[:0]
	for _, end := range ch.RowPtr {
		rest.RowPtr = append(rest.RowPtr, before[end])
	}
	rest.Rows, rest.cols, rest.ColsAhead = rest.rowRoom[:n], rest.colRoom[:n], rest.colRoom[:n]
	return rest, rest.Values(0)
}

// Finite is false if x, which is not empty, has a NaN or an infinity, and also if its squares
// overflow. It takes the product of each quarter with itself, because that is a vector loop.
func Finite[F num.Native](x []F) bool {
	var squares [4]F
	each, quarters := [4]int32{0, 1, 2, 3}, cpu.Dense[F]{Data: x, Stride: len(x) / 4}
	simd.Dots(squares[:], 1, quarters, each[:], quarters, each[:], 0, len(x)-3*quarters.Stride)
	return Sum(squares[:])*0 == 0
}
