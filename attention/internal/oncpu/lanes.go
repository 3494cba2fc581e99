package oncpu

import (
	"math"

	"github.com/edgewise-go/edgewise/attention/internal/chunk"
	"github.com/edgewise-go/edgewise/attention/internal/problem"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cpu"
	"github.com/edgewise-go/edgewise/internal/cpu/simd"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// inLanes tells whether the entry-wise engine can take the scores of a bundle of heads as the lanes of
// a vector. It can for plain GAT, whose scalars lie side by side, and whose activation keeps −Inf.
func inLanes(p *problem.Problem) bool {
	if !p.Score.Scalar || p.Score.Slope <= 0 || p.Group() > 1 || p.Modify.Present() || numbered(p) || p.ValueWidth == 0 || p.Mask.Entries() == 0 {
		return false
	}
	return bundle(p) > 1 && !p.Mask.OnDevice() && p.Q.Step(-3) == 1 && p.K.Step(-3) == 1
}

// lanes is the work on a span of a bundle. Its matrices have a row for each entry of a
// chunk, or for each row of the span, and a column for each head. Only the products with
// the values go head by head, since dropout takes other entries out of each.
type lanes[F num.Native] struct {
	chunk.Span
	n     int
	heads [mostBundled]head[F]
	q, k  cpu.Dense[F]

	s, slopes, p, other []F  // for the entries
	finite              bool // whether s is
}

func newLanes[F num.Native](p *problem.Problem, s chunk.Span) *lanes[F] {
	l := &lanes[F]{Span: s, n: s.End - s.Item}
	for h := range l.n {
		l.heads[h] = headOf[F](p, nil, s.Item+h)
	}
	l.q, l.k = sideBySide[F](p.Q, s.Item, l.n), sideBySide[F](p.K, s.Item, l.n)
	return l
}

// sideBySide returns so many items of v, whose last axis has one element, as the columns of a matrix.
func sideBySide[F num.Native](v core.View, item, n int) cpu.Dense[F] {
	first := v.Item(2, item)
	first.Shape[1], first.Stride[1] = n, 1
	return cpu.Dense[F]{Data: core.Slice[F](v.With(first)), Stride: v.Step(-2)}
}

// each calls f with each chunk of the span, once it has the scores and their slopes.
func (l *lanes[F]) each(w *chunk.Walk, q cpu.Dense[F], f func(*chunk.Chunk[F])) {
	chunk.Each(w, l.Span, func(ch *chunk.Chunk[F]) {
		size := len(ch.Rows) * l.n
		room, scratch := cpu.Borrow[F](4 * size)
		defer scratch.Release()
		l.s, l.slopes, l.p, l.other = room[:size], room[size:][:size], room[2*size:][:size], room[3*size:]
		queries, keys := ch.Pairs()
		simd.Add(l.s, l.gather(l.s, q, queries), l.gather(l.other, l.k, keys))
		l.heads[0].arithmetic.Activate(l.heads[0].operands, l.s, l.slopes)
		l.finite = chunk.Finite(l.s)
		f(ch)
	})
}

// matrix returns values with a column for each head.
func (l *lanes[F]) matrix(values []F) cpu.Dense[F] { return cpu.Dense[F]{Data: values, Stride: l.n} }

// gather returns, in room, the given rows of t.
func (l *lanes[F]) gather(room []F, t cpu.Dense[F], rows []int32) []F {
	l.move(l.matrix(room), chunk.Counting(len(rows)), t, rows)
	return room
}

// move copies some rows of src to some of dst. Go moves an array of a known length as vectors.
func (l *lanes[F]) move(dst cpu.Dense[F], to []int32, src cpu.Dense[F], from []int32) {
	switch to = to[:len(from)]; l.n {
	case 4:
		for i, row := range from {
			source, target := int(row)*src.Stride, int(to[i])*dst.Stride
			v := [4]F(src.Data[source : source+4])
			*(*[4]F)(dst.Data[target : target+4]) = v
		}
	case 8:
		for i, row := range from {
			source, target := int(row)*src.Stride, int(to[i])*dst.Stride
			v := [8]F(src.Data[source : source+8])
			*(*[8]F)(dst.Data[target : target+8]) = v
		}
	default:
		for i, row := range from {
			copy(sparse.Row(dst, int(to[i]), l.n), sparse.Row(src, int(row), l.n))
		}
	}
}

// subtract sets dst to x less the given rows of t.
func (l *lanes[F]) subtract(dst, x []F, t cpu.Dense[F], rows []int32) {
	simd.Map(simd.OpSub, dst, x, l.gather(l.other, t, rows), nil)
}

// addRows adds the entries of each row of ch to sums, which are for the rows of the span.
func (l *lanes[F]) addRows(sums []F, ch *chunk.Chunk[F], values []F) {
	simd.SpMM(l.matrix(sums).From(ch.First-l.Lo, 0), 1, cpu.Sparse[F]{RowPtr: ch.RowPtr, ColIdx: ch.Origins()}, l.matrix(values), 1, l.n, false)
}

// attends tells whether a head of an entry is in the softmax.
func (l *lanes[F]) attends(at int) bool { return !math.IsInf(float64(l.s[at]), -1) }

// drop returns the entries of a head that are neither dropped nor masked, their p, and what dropout multiplies that by.
func (l *lanes[F]) drop(ch *chunk.Chunk[F], h int) (survivors *chunk.Chunk[F], p []F, gain F) {
	ch.Masked = nil
	if !l.finite {
		num.Load(ch.Values(0), l.s[h:], l.n)
		ch.FindMasked(ch.Values(0))
	}
	survivors, gain = l.heads[h].survivors(ch)
	p = ch.Values(0)[:len(survivors.Rows)]
	for i, e := range survivors.Origins() {
		p[i] = l.p[int(e)*l.n+h]
	}
	return survivors, p, gain
}

// attendLanes fills r for a span.
func (r *onlineSoftmax[F]) attendLanes(w *chunk.Walk, s chunk.Span) {
	l := newLanes[F](r.Problem, s)
	size := (s.Hi - s.Lo) * l.n
	room, scratch := cpu.Borrow[F](3 * size)
	defer scratch.Release()
	tops, sums, shifts := room[:size], room[size:][:size], room[2*size:]
	tops[0] = F(math.Inf(-1))
	repeat(tops, 1)
	clear(sums)
	l.each(w, l.q, func(ch *chunk.Chunk[F]) {
		first, rows := (ch.First-s.Lo)*l.n, ch.Indices()
		var before [mostBundled]F // Only the first row can have begun in an earlier chunk.
		copy(before[:], tops[first:][:l.n])
		for e, row := range ch.Rows {
			rows[e] = row - int32(s.Lo)
			top := tops[int(rows[e])*l.n:][:l.n]
			for h, score := range l.s[e*l.n:][:len(top)] {
				top[h] = max(top[h], score)
			}
		}
		for at := first; at < first+(len(ch.RowPtr)-1)*l.n; at++ {
			shifts[at] = shift(tops[at])
		}
		l.subtract(l.p, l.s, l.matrix(shifts), rows)
		simd.Exp(l.p)
		for h := range l.n {
			out := table[F](r.outs, (s.Item+h)*r.parts+s.Part)
			raise(&before[h], &sums[first+h], sparse.Row(out, ch.First, r.ValueWidth), tops[first+h])
			survivors, p, gain := l.drop(ch, h)
			survivors.AddProduct(out, gain, p, l.heads[h].values, r.ValueWidth)
		}
		l.addRows(sums, ch, l.p)
	})
	for h := range l.n {
		allTops, allSums := r.rows((s.Item+h)*r.parts + s.Part)
		num.Load(allTops[s.Lo:s.Hi], tops[h:], l.n)
		num.Load(allSums[s.Lo:s.Hi], sums[h:], l.n)
	}
}

// What the pass by keys gathers of a query. The log-sum-exp takes two, by [split].
const (
	factQ = iota
	factShift
	factRest
	factMean
	facts
)

// byKeysInLanes is [backwardPass.byKeys] where the gradient of k is wanted.
func (b *backwardPass[F]) byKeysInLanes(c *core.Call) {
	w, n := newWalk(c, b.Problem, true), bundle(b.Problem)
	records := c.Scratch(num.TypeOf[F](), b.Items()/n, b.Queries, facts*n)
	c.Run(func() {
		b.fillRecords(records, n)
		w.Spans(b.Items(), n, 1, func(s chunk.Span) {
			l, record := newLanes[F](b.Problem, s), table[F](records, s.Item/n)
			dK, scratch := cpu.Borrow[F]((s.Hi - s.Lo) * n)
			defer scratch.Release()
			clear(dK)
			clearRows[F](b.d.V, s, s.Item, 1)
			l.each(w, record.From(0, factQ*n), func(ch *chunk.Chunk[F]) {
				dScores := b.recomputeLanes(l, ch, record)
				if l.addRows(dK, ch, dScores); b.dScores.Present() {
					kept := sideBySide[F](b.dScores.With(b.dScores.Insert(b.dScores.Rank)), s.Item, n)
					places := ch.Places()
					l.move(kept, places.Number, l.matrix(dScores), places.At)
				}
			})
			for h := range n {
				to := table[F](b.d.K, s.Item+h).From(s.Lo, 0)
				for i := range s.Hi - s.Lo {
					to.Data[i*to.Stride] = dK[i*n+h]
				}
			}
		})
	})
}

// fillRecords puts the facts of each query side by side, for bundles of n heads.
func (b *backwardPass[F]) fillRecords(records core.View, n int) {
	b.eachQuery(8*facts, func(item, lo, hi int) {
		q, logSumExp, means := table[F](b.Q, item), vectorOf[float64](b.LogSumExp, item), sparse.Vector[F](b.means, item)
		for row, record := lo, table[F](records, item/n); row < hi; row++ {
			own := record.From(row, item%n).Data
			own[factShift*n], own[factRest*n] = split[F](*logSumExp.at(row))
			own[factQ*n], own[factMean*n] = q.Data[row*q.Stride], means[row]
		}
	})
}

// recomputeLanes is [backwardPass.recompute] for all the heads.
func (b *backwardPass[F]) recomputeLanes(l *lanes[F], ch *chunk.Chunk[F], record cpu.Dense[F]) []F {
	queries, _ := ch.Pairs()
	l.subtract(l.p, l.s, record.From(0, factShift*l.n), queries)
	l.subtract(l.p, l.p, record.From(0, factRest*l.n), queries)
	simd.Exp(l.p)
	// This holds the means less the gradients of the probabilities, which are 0 where those are dropped.
	d := l.gather(l.other, record.From(0, factMean*l.n), queries)
	for h := range l.n {
		survivors, values, gain := l.drop(ch, h)
		dOut := table[F](b.d.Out, l.Item+h)
		if dV := table[F](b.d.V, l.Item+h); dV.Data != nil {
			survivors.AddProduct(dV, gain, values, dOut, b.ValueWidth)
		}
		survivors.Dots(values, gain, dOut, l.heads[h].values, b.ValueWidth)
		for i, e := range survivors.Origins() {
			d[int(e)*l.n+h] -= values[i]
		}
	}
	simd.Map(simd.OpMul, d, d, l.p, nil)
	simd.Map(simd.OpMul, d, d, l.slopes, nil)
	if simd.Scale(d, d, -1); !l.finite {
		mend(d, l.attends)
	}
	return d
}
