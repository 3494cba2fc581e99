package oncpu

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/edgewise-go/edgewise/attention/internal/chunk"
	"github.com/edgewise-go/edgewise/attention/internal/modify"
	"github.com/edgewise-go/edgewise/attention/internal/problem"
	"github.com/edgewise-go/edgewise/attention/internal/tiling"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cpu"
	"github.com/edgewise-go/edgewise/internal/cpu/simd"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

const (
	stepPairs    = stepSide * stepSide
	stepElements = stepSide * problem.MaxWidth
)

// block is a row block of some heads that share their keys, at one of its steps.
//
// It has a number for each pair of the step in matrices with a row for each key, and a column
// for each query of each head. So a softmax needs no sum across a vector, and no product
// needs a transposed copy of k or v. A pair that is no entry has the score −Inf.
type block[F num.Native] struct {
	blockRoom[F]
	*tiled
	head        head[F] // the first
	heads       int
	row, rows   int
	number      int // among the blocks of its group of heads
	share, part int
	schedule    *schedule
	plane       int // of the schedule
	steps       []step
	lister      stepLister

	key, keys int
	k, v      cpu.Dense[F] // the rows of the step
	s, keep   []F          // the scores, and with dropout what it multiplies each pair by
	places    chunk.Places // of the first head's entries, if they are numbered
}

// blockRoom is the memory of a block. Its arrays start on cache lines.
type blockRoom[F num.Native] struct {
	scoreRoom, keepRoom, weights, kept, dScores, slopes, partials, spare [stepPairs]F
	queryRoom, keyRoom, elements, barred                                 [stepPairs]int32
	kRoom, vRoom, sums, dK, dV                                           [stepElements]F
	shifts, rests, means                                                 perColumn[F]
	q, dOut                                                              columns[F]
	byQuery, byResult, byKey                                             factor[F]
}

func (b *block[F]) cols() int { return b.heads * b.rows }

func (b *block[F]) pairs() int { return b.keys * b.cols() }

// byKeys returns a number for each pair as a matrix.
func (b *block[F]) byKeys(values []F) cpu.Strided[F] {
	return strided(cpu.Dense[F]{Data: values, Stride: b.cols()})
}

// eachColumn calls f with each column, and its row of v, which has a row for each query.
func (b *block[F]) eachColumn(v core.View, f func(col int, row []F)) {
	for h := range b.heads {
		rows, width := table[F](v, b.head.item+h), v.Size(-1)
		for i := range b.rows {
			f(h*b.rows+i, sparse.Row(rows, b.row+i, width))
		}
	}
}

// enter moves b to a step, and fills in its fields for that. It returns the derivatives
// that [head.modify] does, or nil if there is no formula.
func (b *block[F]) enter(s step) (derivatives []F) {
	b.key, b.keys = int(s.key), int(s.keys)
	b.k, b.v = b.keyRows(b.head.operands.K, &b.K, b.kRoom[:]), b.keyRows(b.head.values, &b.V, b.vRoom[:])
	if numbered(b.Problem) {
		b.findPlaces()
	}
	b.s, b.keep = b.dots(b.scoreRoom[:], b.head.operands.Scale, b.k, &b.q, b.Width), nil
	b.restrict(b.s)
	if b.head.formula == nil && b.Dropout == 0 {
		return nil
	}
	n := b.pairs()
	queries, keys := b.listPairs()
	if b.Dropout > 0 {
		b.keep = b.keepRoom[:n]
		b.head.keeps(b.keep, queries, keys)
	}
	if b.head.formula == nil {
		return nil
	}
	x := modify.Entries[F]{Queries: queries, Keys: keys, Scores: b.s, Slopes: b.slopes[:n], Partials: b.partials[:n], Elements: b.elements[:n]}
	clear(x.Slopes)
	b.restrict(x.Slopes)
	x.Barred = chunk.Masked(b.barred[:], x.Slopes)
	return b.head.modify(x, nil)
}

// keyRows returns the step's rows of k or v: those of its table if it is staged, and else a copy in room.
func (b *block[F]) keyRows(staged cpu.Dense[F], v *core.View, room []F) cpu.Dense[F] {
	if staged.Data != nil {
		return staged.From(b.key, 0)
	}
	flat, item, width := pointwise.Flatten[F](*v), b.head.item/b.Group(), v.Size(-1)
	return cpu.Dense[F]{Data: flat.Read((item*b.Keys+b.key)*width, room[:b.keys*width]), Stride: width}
}

// restrict adds the bias to s, and sets the pairs that are no entries to −Inf.
func (b *block[F]) restrict(s []F) {
	if b.Bias.Present() {
		b.exchange(s, b.Bias, addFrom)
	}
	tiles := b.schedule.tiles
	for top := 0; top < b.rows; top += tiling.Side {
		var band []tiling.Tile
		if tiles != nil {
			band = tiles.Band((b.row + top) / tiling.Side)
		}
		next, _ := slices.BinarySearchFunc(band, b.key/tiling.Side, func(t tiling.Tile, col int) int { return cmp.Compare(int(t.Col), col) })
		for left := 0; left < b.keys; left += tiling.Side {
			var shape tiling.Shape
			switch {
			case b.schedule.ranges != nil:
				shape = b.schedule.ranges[b.plane].Shape((b.row+top)/tiling.Side, (b.key+left)/tiling.Side)
			case next < len(band) && int(band[next].Col)*tiling.Side == b.key+left:
				if next++; band[next-1].Shape == tiling.Full {
					continue
				}
				shape = tiles.Shapes[band[next-1].Shape]
			}
			b.bar(s[left*b.cols()+top:], shape[:min(tiling.Side, b.rows-top)], b.keys-left)
		}
	}
}

// bar sets to −Inf the pairs that the words of a tile lack, among so many keys.
func (b *block[F]) bar(s []F, words []uint32, keys int) {
	never, cols, present := F(math.Inf(-1)), b.cols(), ^(^uint32(0) << keys)
	for h := range b.heads {
		for i, word := range words {
			column := s[h*b.rows+i:]
			for holes := present &^ word; holes != 0; holes &= holes - 1 {
				column[bits.TrailingZeros32(holes)*cols] = never
			}
		}
	}
}

func (b *block[F]) findPlaces() {
	r, cols, at, numbers := b.structure.Host(), b.cols(), b.places.At[:0], b.places.Number[:0]
	for i := range b.rows {
		lo, hi := r.RowPtr[b.row+i], r.RowPtr[b.row+i+1]
		before, _ := slices.BinarySearch(r.ColIdx[lo:hi], int32(b.key))
		for e := lo + int32(before); e < hi && int(r.ColIdx[e]) < b.key+b.keys; e++ {
			at, numbers = append(at, int32((int(r.ColIdx[e])-b.key)*cols+i)), append(numbers, int32(r.Number(e)))
		}
	}
	b.places = chunk.Places{At: at, Number: numbers}
}

// exchange moves numbers between the entries among the pairs and their places in v.
func (b *block[F]) exchange(values []F, v core.View, d direction) {
	for h := range b.heads {
		exchange(values[h*b.rows:], b.places, v, b.head.item+h, d)
	}
}

// listPairs returns the query and the key of each pair, in a block of one head.
func (b *block[F]) listPairs() (queries, keys []int32) {
	queries, keys = b.queryRoom[:b.pairs()], b.keyRoom[:b.pairs()]
	for i := range b.rows {
		queries[i] = int32(b.row + i)
	}
	repeat(queries, b.rows)
	for j := range b.keys {
		for i, row := 0, keys[j*b.rows:][:b.rows]; i < len(row); i++ {
			row[i] = int32(b.key + j)
		}
	}
	return queries, keys
}

// attends tells whether a pair is in the softmax.
func (b *block[F]) attends(pair int) bool { return !math.IsInf(float64(b.s[pair]), -1) }

// survives tells whether a pair is in the softmax, and is not dropped.
func (b *block[F]) survives(pair int) bool {
	return b.attends(pair) && (b.keep == nil || b.keep[pair] != 0)
}

// drop returns values after dropout: in room, which may be values, or without dropout values itself.
func (b *block[F]) drop(room, values []F) []F {
	if b.keep == nil {
		return values
	}
	room = room[:len(values)]
	simd.Map(simd.OpMul, room, values, b.keep, nil)
	mend(room, b.survives)
	return room
}

// mend zeroes the pairs that do not count. They have been multiplied by 0, so that is
// needed only if some value is not finite.
func mend[F num.Native](values []F, counts func(pair int) bool) {
	if chunk.Finite(values) {
		return
	}
	for pair := range values {
		if !counts(pair) {
			values[pair] = 0
		}
	}
}
