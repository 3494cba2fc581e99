package oncpu

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/edgewise-go/edgewise/attention/internal/chunk"
	"github.com/edgewise-go/edgewise/attention/internal/modify"
	"github.com/edgewise-go/edgewise/attention/internal/problem"
	"github.com/edgewise-go/edgewise/attention/internal/tiling"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cpu"
	"github.com/edgewise-go/edgewise/internal/cpu/simd"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/parallel"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// tiled is a problem as the tiled engine goes through it.
type tiled struct {
	*problem.Problem
	*schedule
	// A block takes so many heads of a group together. They then share their reads of k
	// and v, which is all the cost of decoding.
	together  int
	structure sparse.Structure // of the mask, if its entries need their numbers
}

// tiledOf returns nil if p is better taken entry by entry. Both passes get the same answer.
func tiledOf(c *core.Call, p *problem.Problem) *tiled {
	const fewColumns = 2 // A lone query has nothing to share, unless k and v need converting.
	if !p.Score.TensorCores || p.Width == 0 || p.ValueWidth == 0 || p.Queries == 0 {
		return nil
	}
	t := &tiled{Problem: p, together: 1}
	if !p.Modify.Present() && p.Dropout == 0 {
		t.together = max(min(p.Group(), stepSide/p.Queries), 1)
	}
	if t.together*p.Queries < fewColumns && p.K.Type == p.K.Type.Compute() {
		return nil
	}
	if t.schedule = scheduleOf(c, p.Mask); t.schedule == nil {
		return nil
	}
	if numbered(p) {
		t.structure = p.Mask.Operand(c).Structure(c)
	}
	return t
}

// shares returns how many blocks take the same rows of one group of heads.
func (t *tiled) shares() int { return num.CeilDiv(t.Group(), t.together) }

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
	share, part int
	steps       []step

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

// idleBlocks has a pool for float32 and one for float64.
var idleBlocks [2]sync.Pool

// eachBlock runs body on several threads, for each block and each of so many parts of its steps.
// The blocks of a group of heads start in the order of their turns.
func eachBlock[F num.Native](t *tiled, formula *modify.Evaluator[F], parts int, body func(*block[F])) {
	const speedUp = 4 // over the elements that chunk.TaskWork counts
	shares, pool := t.shares(), &idleBlocks[simd.SizeOf[F]()/8]
	perGroup := len(t.blocks) * shares * parts
	work := int(t.cost)*t.together/len(t.blocks)/parts*(t.Width+t.ValueWidth)/speedUp + 1
	var started atomic.Int64
	parallel.For(t.Items()/t.Group()*perGroup, chunk.TaskWork/work, func(lo, hi int) {
		b, ok := pool.Get().(*block[F])
		if !ok {
			b = new(block[F])
		}
		for range hi - lo {
			task := int(started.Add(1) - 1)
			rowBlock := task % perGroup / (shares * parts)
			b.tiled, b.share, b.part = t, task/parts%shares, task%parts
			b.head = headOf(t.Problem, formula, task/perGroup*t.Group()+b.share*t.together)
			b.heads = min(t.together, t.Group()-b.share*t.together)
			b.row, b.rows = t.rows(rowBlock)
			steps := t.blocks[rowBlock]
			b.steps = steps[len(steps)*b.part/parts : len(steps)*(b.part+1)/parts]
			b.load(&b.q, t.Q)
			body(b)
		}
		b.tiled, b.head, b.steps, b.k, b.v, b.byKey.rows = nil, head[F]{}, nil, cpu.Dense[F]{}, cpu.Dense[F]{}, cpu.Dense[F]{} // The pool must keep nothing alive.
		pool.Put(b)
	})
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

// gather returns, in room, the row of v for each column.
func (b *block[F]) gather(v core.View, room []F) cpu.Dense[F] {
	b.eachColumn(v, func(col int, row []F) { copy(room[col*len(row):], row) })
	return cpu.Dense[F]{Data: room, Stride: v.Size(-1)}
}

// columns is a row of q or dOut for each column of a block.
type columns[F num.Native] struct {
	room, packed [stepElements]F
}

// narrow tells whether the columns would fill too little of a vector of simd.Gemm.
func (b *block[F]) narrow() bool { return b.cols() <= mostNarrow }

// load fills c from v.
func (b *block[F]) load(c *columns[F], v core.View) {
	if rows := b.gather(v, c.room[:]); !b.narrow() {
		simd.Pack(c.packed[:], strided(rows).T(), rows.Stride, b.cols())
	}
}

// dots returns, in room, alpha times the product of each pair's rows.
func (b *block[F]) dots(room []F, alpha F, byKey cpu.Dense[F], c *columns[F], width int) []F {
	if room = room[:b.pairs()]; b.narrow() {
		pairs := &narrowPairs()[b.cols()-1]
		simd.Dots(room, alpha, cpu.Dense[F]{Data: c.room[:], Stride: width}, pairs.cols[:], byKey, pairs.keys[:], 0, width)
	} else {
		simd.Gemm(cpu.Dense[F]{Data: room, Stride: b.cols()}, alpha, strided(byKey), c.packed[:], 0, b.keys, b.cols(), width)
	}
	return room
}

const mostNarrow = 4

// narrowPairs lists the pairs of a step, for each number of columns. They go on into
// the next step, so that its keys are prefetched.
var narrowPairs = sync.OnceValue(func() *[mostNarrow]struct {
	keys, cols [2 * mostNarrow * stepSide]int32
} {
	var lists [mostNarrow]struct {
		keys, cols [2 * mostNarrow * stepSide]int32
	}
	for i := range lists {
		for pair := range lists[i].keys {
			lists[i].keys[pair], lists[i].cols[pair] = int32(pair/(i+1)), int32(pair%(i+1))
		}
	}
	return &lists
})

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
	for top := 0; top < b.rows; top += tiling.Side {
		band := b.tiles.Band((b.row + top) / tiling.Side)
		next, _ := slices.BinarySearchFunc(band, b.key/tiling.Side, func(t tiling.Tile, col int) int { return cmp.Compare(int(t.Col), col) })
		for left := 0; left < b.keys; left += tiling.Side {
			shape := int32(tiling.Empty)
			if next < len(band) && int(band[next].Col)*tiling.Side == b.key+left {
				shape, next = band[next].Shape, next+1
			}
			if shape != tiling.Full {
				b.bar(s[left*b.cols()+top:], b.tiles.Shapes[shape][:min(tiling.Side, b.rows-top)], b.keys-left)
			}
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
