// Package oncpu has the two CPU engines of attention, each with an online softmax, in float32
// or float64. The tiled one takes dot products on well-filled tiles as dense products, block by
// block. The other takes any score on any mask, a chunk of entries at a time.
package oncpu

import (
	"math"

	"github.com/edgewise-go/edgewise/attention/internal/chunk"
	"github.com/edgewise-go/edgewise/attention/internal/modify"
	"github.com/edgewise-go/edgewise/attention/internal/problem"
	"github.com/edgewise-go/edgewise/attention/internal/score"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cpu"
	"github.com/edgewise-go/edgewise/internal/cpu/simd"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// staged returns p with operands that have contiguous rows, in the type that arithmetic
// is done in, and its form for the tiled engine, which is nil if that does not suit it.
// What has a number for each entry is never copied, nor is a cache that one row block reads.
func staged(c *core.Call, p *problem.Problem) (*problem.Problem, *tiled) {
	s := *p
	t := tiledOf(c, &s)
	if t == nil || t.severalBlocks() {
		s.K, s.V = sparse.Stage(c, p.K), sparse.Stage(c, p.V)
	}
	s.Q, s.Weights, s.Nodes = sparse.Stage(c, p.Q), sparse.Stage(c, p.Weights), pointwise.Packed(c, p.Nodes)
	return &s, t
}

// numbered tells whether p has something for each entry.
func numbered(p *problem.Problem) bool { return p.Bias.Present() || p.Probabilities.Present() }

func newWalk(c *core.Call, p *problem.Problem, transposed bool) *chunk.Walk {
	if p.Mask.OnDevice() {
		return chunk.NewWalkOfArrays(c, p.Arrays, p.Plane, transposed, p.Width+p.ValueWidth)
	}
	return chunk.NewWalk(c, p.Mask, transposed, numbered(p), p.Width+p.ValueWidth)
}

const mostBundled = 8

// bundle returns how many heads take each chunk in turn. They share its lists, and what they gather
// is the same, or lies side by side. Other heads would only push each other's rows out of the caches.
func bundle(p *problem.Problem) int {
	related := p.Group()
	if v := p.V; v.Rank > 2 && v.Step(-3) < v.Step(-2) {
		related = p.Heads
	}
	n := min(related, mostBundled)
	for related%n != 0 {
		n--
	}
	return n
}

// eachChunk calls f with each chunk of s, for each of its heads.
func eachChunk[F num.Native](p *problem.Problem, formula *modify.Evaluator[F], w *chunk.Walk, s chunk.Span, f func(*head[F], *chunk.Chunk[F])) {
	for s := range w.ByPlane(s) {
		chunk.Each(w, s, func(ch *chunk.Chunk[F]) {
			for item := s.Item; item < s.End; item++ {
				h := headOf(p, formula, item)
				f(&h, ch)
			}
		})
	}
}

// head is an item of a staged problem. Its methods compute a number for each
// entry of a chunk.
type head[F num.Native] struct {
	*problem.Problem
	item       int
	arithmetic score.Arithmetic[F]
	operands   score.Operands[F]
	values     cpu.Dense[F]
	formula    *modify.Evaluator[F] // nil without one
}

func headOf[F num.Native](p *problem.Problem, formula *modify.Evaluator[F], item int) head[F] {
	keyItem := item / p.Group()
	return head[F]{p, item, score.In[F](p.Score), score.Operands[F]{
		Q: table[F](p.Q, item), K: table[F](p.K, keyItem), Weights: sparse.Vector[F](p.Weights, item),
		Width: p.Width, Scale: F(p.Score.Scale), Slope: F(p.Score.Slope),
	}, table[F](p.V, keyItem), formula}
}

// table is [sparse.Table], but a view that is empty or not staged has no data.
func table[F num.Native](v core.View, item int) cpu.Dense[F] {
	if !v.Present() || v.Len() == 0 || !sparse.IsStaged(v) {
		return cpu.Dense[F]{}
	}
	return sparse.Table[F](v, item)
}

// clearRows zeroes the rows of s in the items of v, which may be absent, that start at first and lie so far apart.
func clearRows[F num.Native](v core.View, s chunk.Span, first, step int) {
	for i := range s.End - s.Item {
		if t := table[F](v, first+i*step); t.Data != nil {
			for row, width := s.Lo, v.Size(-1); row < s.Hi; row++ {
				clear(sparse.Row(t, row, width))
			}
		}
	}
}

// vector is the last axis of an item of a view with any strides.
type vector[T num.Float] struct {
	data []T
	step int
}

func vectorOf[T num.Float](v core.View, item int) vector[T] {
	return vector[T]{sparse.Vector[T](v, item), v.Step(-1)}
}

func (l vector[T]) at(i int) *T { return &l.data[i*l.step] }

// gather returns some elements, in room.
func (l vector[T]) gather(room []T, places []int32) []T {
	room = room[:len(places)]
	for i, place := range places {
		room[i] = *l.at(int(place))
	}
	return room
}

// scatter sets some elements.
func (l vector[T]) scatter(values []T, places []int32) {
	for i, place := range places {
		*l.at(int(place)) = values[i]
	}
}

// scores fills s and ch.Masked. It returns the derivatives of the score's
// activation, which it writes to room, or nil if there is none.
func (h *head[F]) scores(ch *chunk.Chunk[F], s, room []F) (derivatives []F) {
	h.arithmetic.Compare(ch, h.operands, s)
	if h.Bias.Present() {
		exchange(s, ch.Places(), h.Bias, h.item, addFrom)
	}
	derivatives = h.arithmetic.Activate(h.operands, s, room)
	if h.formula != nil {
		derivatives = h.modify(h.entries(ch, s), derivatives)
	}
	ch.FindMasked(s)
	return derivatives
}

// The values of a chunk that a formula takes.
const slopes, partials = 4, 5

// entries describes a chunk to a formula.
func (h *head[F]) entries(ch *chunk.Chunk[F], s []F) modify.Entries[F] {
	x := modify.Entries[F]{Scores: s, Slopes: ch.Values(slopes), Partials: ch.Values(partials), Elements: ch.Indices()}
	x.Queries, x.Keys = ch.Pairs()
	if bias := x.Slopes; h.Bias.Present() {
		clear(bias)
		exchange(bias, ch.Places(), h.Bias, h.item, addFrom)
		ch.FindMasked(bias)
		x.Barred = ch.Masked
	}
	return x
}

// modify applies the formula to the scores, and chains its slopes to the derivatives. In a pass
// for a table it returns the derivatives by x.Elements instead.
func (h *head[F]) modify(x modify.Entries[F], derivatives []F) []F {
	x.Batch, x.Head = h.item/h.Heads, h.item%h.Heads
	if positions := h.Modify.Positions; positions.Present() {
		x.Positions = core.Slice[int32](positions)[h.item*h.Queries:]
	}
	if h.formula.Apply(x); h.formula.Partial {
		return x.Partials
	}
	for e, derivative := range derivatives {
		x.Slopes[e] *= derivative
	}
	return x.Slopes
}

// softmax is like scores, but fills p with the probabilities. It needs the log-sum-exp.
func (h *head[F]) softmax(ch *chunk.Chunk[F], p, room []F) (derivatives []F) {
	derivatives = h.scores(ch, p, room)
	queries, _ := ch.Pairs()
	logSumExp := vectorOf[float64](h.LogSumExp, h.item)
	for e, query := range queries {
		p[e] = F(float64(p[e]) - shift(*logSumExp.at(int(query))))
	}
	simd.Exp(p)
	chunk.Clear(p, ch.Masked) // The log-sum-exp may be NaN.
	return derivatives
}

// shift returns what to subtract from scores whose maximum, or log-sum-exp, is top.
func shift[F num.Native](top F) F {
	if float64(top) < -math.MaxFloat64 { // −Inf less itself would be NaN.
		return 0
	}
	return top
}

// split returns what to subtract from scores, in two steps, given their log-sum-exp. One float32
// cannot hold the logarithm of a sum beside a large maximum.
func split[F num.Native](logSumExp float64) (first, rest F) {
	first = F(shift(logSumExp))
	return first, F(shift(logSumExp) - float64(first))
}

// survivors returns the entries that are neither dropped nor masked, and what dropout multiplies those by.
func (h *head[F]) survivors(ch *chunk.Chunk[F]) (_ *chunk.Chunk[F], gain F) {
	if h.Dropout == 0 {
		return ch.Unmasked(), 1
	}
	keep := ch.Values(3)
	queries, keys := ch.Pairs()
	h.keeps(keep, queries, keys)
	chunk.Clear(keep, ch.Masked)
	return ch.Only(keep), F(h.DropoutArgs().Gain)
}

// keeps fills keep with what dropout multiplies each entry by.
func (h *head[F]) keeps(keep []F, queries, keys []int32) {
	const batch = 512
	var words [batch]uint32
	var ids [2][batch]int32
	args, state, nodes := h.DropoutArgs(), core.Slice[int32](h.Draw), core.Slice[int32](h.Nodes)
	if args.Threshold > math.MaxUint32 {
		clear(keep)
		return
	}
	keep[0] = 1
	repeat(keep, 1)
	for at := 0; at < len(keep); at += batch {
		n := min(batch, len(keep)-at)
		rows, cols := queries[at:][:n], keys[at:][:n]
		if len(nodes) > 0 {
			rows, cols = chunk.Gather(ids[0][:], nodes, rows), chunk.Gather(ids[1][:], nodes, cols)
		}
		problem.DropoutWords(words[:n], state, h.item, rows, cols)
		simd.Drop(keep[at:][:n], keep[at:][:n], F(args.Gain), words[:n], uint32(args.Threshold))
	}
}

// direction is what exchange does with a view.
type direction bool

const addFrom, storeTo direction = false, true

// exchange moves numbers between values and an item of v, which has one for each entry of the mask.
func exchange[F num.Native](values []F, places chunk.Places, v core.View, item int, d direction) {
	switch v.Type {
	case num.Float16:
		exchangeWith(values, places, vectorOf[half.Float16](v, item), d)
	case num.BFloat16:
		exchangeWith(values, places, vectorOf[half.BFloat16](v, item), d)
	default:
		exchangeWith(values, places, vectorOf[F](v, item), d)
	}
}

// exchangeWith converts a batch at a time, which leaves its scattered accesses free to overlap.
func exchangeWith[F num.Native, T num.Float](values []F, places chunk.Places, l vector[T], d direction) {
	var wide [128]F
	var stored [len(wide)]T
	for first := 0; first < len(places.At); first += len(wide) {
		n := min(len(wide), len(places.At)-first)
		at, numbers := places.At[first:][:n], places.Number[first:][:n]
		if d == storeTo {
			num.Store(stored[:], 1, chunk.Gather(wide[:], values, at))
			l.scatter(stored[:], numbers)
			continue
		}
		num.Load(wide[:n], l.gather(stored[:], numbers), 1)
		for i, term := range wide[:n] {
			if float64(term) < -math.MaxFloat64 { // −Inf prevails over NaN.
				values[at[i]] = term
			} else {
				values[at[i]] += term
			}
		}
	}
}
