package chunk

import (
	"math"
	"sync"

	"github.com/edgewise-go/edgewise/internal/cpu"
	"github.com/edgewise-go/edgewise/internal/cpu/simd"
	"github.com/edgewise-go/edgewise/internal/num"
)

// Excluded lists, in order, the entries of a chunk that take no part in a sum. A factor
// of 0 is not enough for them, since the row that it multiplies can hold NaN.
type Excluded []int32

// Masked lists, in room, the scores that are −Inf.
func Masked[F num.Native](room []int32, scores []F) Excluded {
	if Finite(scores) {
		return nil
	}
	n := 0
	for e, score := range scores {
		if room[n] = int32(e); math.IsInf(float64(score), -1) {
			n++
		}
	}
	return room[:n]
}

// FindMasked fills ch.Masked.
func (ch *Chunk[F]) FindMasked(scores []F) { ch.Masked = Masked(ch.maskedRoom[:], scores) }

// Clear zeroes the values of the excluded entries.
func Clear[F num.Native](values []F, excluded Excluded) {
	for _, e := range excluded {
		values[e] = 0
	}
}

// Unmasked returns ch less its masked entries, as [Chunk.Only] does.
func (ch *Chunk[F]) Unmasked() *Chunk[F] {
	if len(ch.Masked) == 0 {
		return ch
	}
	ones := ch.ownRoom[:len(ch.cols)]
	for e := range ones {
		ones[e] = 1
	}
	Clear(ones, ch.Masked)
	return ch.Only(ones)
}

// Only returns the entries of ch whose factor is not 0. The result lasts until the next call, and may be empty.
func (ch *Chunk[F]) Only(factors []F) *Chunk[F] {
	if ch.spare == nil {
		ch.spare = new(Chunk[F])
	}
	// These loops have no branch that dropout would make unpredictable.
	rest, before, n := ch.spare, ch.before[:len(factors)+1], int32(0)
	for e, factor := range factors {
		before[e], rest.indexRoom[n] = n, int32(e)
		if factor > 0 {
			n++
		}
	}
	before[len(factors)] = n
	rest.First, rest.Transposed, rest.origins = ch.First, ch.Transposed, rest.indexRoom[:n]
	rest.RowPtr = append(rest.RowPtr[:0], ch.RowPtr...)
	for i, end := range rest.RowPtr {
		rest.RowPtr[i] = before[end]
	}
	rest.Rows = Gather(rest.rowRoom[:], ch.Rows, rest.origins)
	rest.setColumns(Gather(rest.colRoom[:], ch.cols, rest.origins))
	return rest
}

// counting is 0, 1, 2 and so on.
var counting = sync.OnceValue(func() *[maxEntries]int32 {
	var numbers [maxEntries]int32
	for i := range numbers {
		numbers[i] = int32(i)
	}
	return &numbers
})

// Counting returns the numbers below n, which is no more than a chunk has entries. They must not be changed.
func Counting(n int) []int32 { return counting()[:n:n] }

// Origins returns the place of each entry in the chunk that ch was selected from, or in ch itself.
func (ch *Chunk[F]) Origins() []int32 {
	if ch.origins == nil {
		return Counting(len(ch.cols))
	}
	return ch.origins
}

// Pick takes values for the chunk that ch was selected from, and returns those of its own entries.
func (ch *Chunk[F]) Pick(values []F) []F {
	if ch.origins == nil {
		return values
	}
	return Gather(ch.ownRoom[:], values, ch.origins)
}

// Gather returns, in room, the elements at the given places.
func Gather[E any](room, from []E, places []int32) []E {
	room = room[:len(places)]
	for i, place := range places {
		room[i] = from[place]
	}
	return room
}

// Finite is false if x, which is not empty, has a NaN or an infinity, and also if its squares
// overflow. It takes the product of each quarter with itself, because that is a vector loop.
func Finite[F num.Native](x []F) bool {
	var squares [4]F
	each, quarters := [4]int32{0, 1, 2, 3}, cpu.Dense[F]{Data: x, Stride: len(x) / 4}
	simd.Dots(squares[:], 1, quarters, each[:], quarters, each[:], 0, len(x)-3*quarters.Stride)
	return Sum(squares[:])*0 == 0
}
