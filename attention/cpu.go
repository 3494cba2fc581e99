package attention

import (
	"math"
	"math/bits"

	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cpu"
	"github.com/edgewise-go/edgewise/internal/cpu/simd"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// staged returns p with operands that have contiguous rows, in the type that
// arithmetic is done in. What has a number for each entry is never copied.
func (p *problem) staged(c *core.Call) *problem {
	s := *p
	s.q, s.k, s.v, s.weights = sparse.Stage(c, p.q), sparse.Stage(c, p.k), sparse.Stage(c, p.v), sparse.Stage(c, p.weights)
	s.nodes = pointwise.Packed(c, p.nodes)
	return &s
}

// head is an item of a staged problem. Its methods compute a number for each
// entry of a chunk.
type head[F num.Native] struct {
	*problem
	item            int
	query, key, val cpu.Dense[F]
	vector          []F // of GATv2
}

func headOf[F num.Native](p *problem, item int) head[F] {
	shared := item / p.group()
	return head[F]{p, item, table[F](p.q, item), table[F](p.k, shared), table[F](p.v, shared), sparse.Vector[F](p.weights, item)}
}

// table is [sparse.Table], but the rows of an empty view can be taken too.
func table[F num.Native](v core.View, item int) cpu.Dense[F] {
	if v.Len() == 0 {
		return cpu.Dense[F]{}
	}
	return sparse.Table[F](v, item)
}

// clearRows zeroes the rows of s in an item of v, which may be absent.
func clearRows[F num.Native](v core.View, item int, s span) cpu.Dense[F] {
	t := table[F](v, item)
	if t.Data != nil {
		for row, width := s.lo, v.Size(-1); row < s.hi; row++ {
			clear(sparse.Row(t, row, width))
		}
	}
	return t
}

// line is the last axis of an item of a view with any strides.
type line[T num.Float] struct {
	data []T
	step int
}

func lineOf[T num.Float](v core.View, item int) line[T] {
	return line[T]{sparse.Vector[T](v, item), v.Step(-1)}
}

func (l line[T]) at(i int) *T { return &l.data[i*l.step] }

// scores fills s and ch.masked. For GAT it also fills slopes, with the derivatives of LeakyReLU.
func (h head[F]) scores(ch *chunk[F], s, slopes []F) {
	queries, keys := ch.pairs()
	switch h.form {
	case dot:
		ch.dots(s, F(h.scale), h.query, h.key, h.width)
	case gat:
		for e := range s {
			s[e] = h.query.Data[int(queries[e])*h.query.Stride] + h.key.Data[int(keys[e])*h.key.Stride]
		}
	case gatv2:
		if h.width == 0 {
			clear(s)
		} else {
			simd.LeakyDots(s, h.sums(ch), h.vector)
		}
	}
	if h.bias.Present() {
		exchange(ch, s, h.bias, h.item, addFrom)
	}
	if h.form == gat {
		for e, z := range s {
			if slopes[e] = simd.Leak(z, F(h.slope)); !math.IsInf(float64(z), -1) {
				s[e] *= slopes[e]
			}
		}
	}
	ch.findMasked(s)
}

// sums returns q + k of each entry, for GATv2.
func (h head[F]) sums(ch *chunk[F]) simd.Pairs[F] {
	own, other := ch.sides(h.query, h.key)
	return simd.Pairs[F]{A: own, B: other, RowIdx: ch.rows, ColIdx: ch.onward, Width: h.width, Slope: F(h.slope)}
}

// softmax fills p with the probabilities, once the log-sum-exp is known, and
// slopes as scores does.
func (h head[F]) softmax(ch *chunk[F], p, slopes []F) {
	h.scores(ch, p, slopes)
	queries, _ := ch.pairs()
	logSumExp := lineOf[float64](h.logSumExp, h.item)
	for e, query := range queries {
		p[e] = F(float64(p[e]) - shift(*logSumExp.at(int(query))))
	}
	simd.Exp(p)
	clearAt(p, ch.masked) // The log-sum-exp may be NaN.
}

// shift returns what to subtract from scores whose maximum, or log-sum-exp, is top.
func shift[F num.Native](top F) F {
	if float64(top) < -math.MaxFloat64 { // −Inf less itself would be NaN.
		return 0
	}
	return top
}

// drop returns p after dropout: in room, which may be p, or without dropout p itself.
// It fills ch.unheard.
func (h head[F]) drop(ch *chunk[F], room, p []F) []F {
	if ch.unheard = ch.masked; h.dropout == 0 {
		return p
	}
	queries, keys := ch.pairs()
	args, state, nodes := h.dropoutArgs(), core.Slice[int32](h.draw), core.Slice[int32](h.nodes)
	unheard := ch.gapRoom[1][:len(p)]
	for e, query := range queries {
		key := keys[e]
		if len(nodes) > 0 {
			query, key = nodes[query], nodes[key]
		}
		// The borrow is 1 for a dropped entry. A branch on it could not be predicted.
		_, dropped := bits.Sub64(uint64(dropoutWord(state, h.item, query, key)), args.threshold, 0)
		room[e], unheard[e] = F(args.gain)*p[e], int32(dropped)
	}
	for _, e := range ch.masked {
		unheard[e] = 1
	}
	ch.unheard = listFlagged(unheard)
	clearAt(room, ch.unheard)
	return room
}

// direction is what exchange does with a view.
type direction bool

const addFrom, storeTo direction = false, true

// exchange moves numbers between the entries of ch and their places in an item of v.
func exchange[F num.Native](ch *chunk[F], values []F, v core.View, item int, d direction) {
	switch v.Type {
	case num.Float16:
		exchangeWith(ch, values, lineOf[half.Float16](v, item), d)
	case num.BFloat16:
		exchangeWith(ch, values, lineOf[half.BFloat16](v, item), d)
	default:
		exchangeWith(ch, values, lineOf[F](v, item), d)
	}
}

func exchangeWith[F num.Native, T num.Float](ch *chunk[F], values []F, l line[T], d direction) {
	for e := range values {
		if at := l.at(ch.number(e)); d == storeTo {
			*at = num.Round[T](float64(values[e]))
		} else if term := num.Widen(*at); term < -math.MaxFloat64 { // −Inf prevails over NaN.
			values[e] = F(term)
		} else {
			values[e] += F(term)
		}
	}
}
