package oncpu

import (
	"math"

	"github.com/edgewise-go/edgewise/attention/internal/chunk"
	"github.com/edgewise-go/edgewise/attention/internal/modify"
	"github.com/edgewise-go/edgewise/attention/internal/problem"
	"github.com/edgewise-go/edgewise/attention/internal/tiling"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cpu/simd"
	"github.com/edgewise-go/edgewise/internal/kernel/expr"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/parallel"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// Forward queues the forward pass of p, with its probabilities if they are wanted.
func Forward(c *core.Call, p *problem.Problem) {
	if p.Out.Type == num.Float64 {
		forwardIn[float64](c, p)
	} else {
		forwardIn[float32](c, p)
	}
}

// onlineSoftmax is the state of the softmax of each row over each part of its entries: their
// greatest score, Σ exp(score − top), and the values summed with those weights.
// Its items are the problem's, each followed by its parts.
type onlineSoftmax[F num.Native] struct {
	*problem.Problem
	parts          int
	top, sum, outs core.View
	out            core.View // staged
}

func forwardIn[F num.Native](c *core.Call, p *problem.Problem) {
	p, tiles := staged(c, p)
	out, finish := sparse.StageResult(c, p.Out, false)
	r, items, t := &onlineSoftmax[F]{Problem: p, parts: keyParts(p), outs: out, out: out}, p.Items(), num.TypeOf[F]()
	r.top, r.sum = c.Scratch(t, items*r.parts, p.Queries), c.Scratch(t, items*r.parts, p.Queries)
	if r.parts > 1 {
		r.outs = c.Scratch(t, items*r.parts, p.Queries, p.ValueWidth)
	}
	if !p.LogSumExp.Present() {
		p.LogSumExp = c.Scratch(num.Float64, items, p.Queries)
	}
	formula := modify.NewEvaluator[F](c, p.Modify, expr.Want{})
	if tiles != nil {
		c.Run(func() { r.forwardTiled(tiles, formula) })
	} else {
		w := newWalk(c, p, false)
		c.Run(func() { r.forwardEntries(w, formula) })
	}
	finish()
}

// forwardEntries is the forward pass of the entry-wise engine.
func (r *onlineSoftmax[F]) forwardEntries(w *chunk.Walk, formula *modify.Evaluator[F]) {
	w.Spans(r.Items(), bundle(r.Problem), r.parts, func(s chunk.Span) {
		if r.begin(s); inLanes(r.Problem) {
			r.attendLanes(w, s)
		} else {
			eachChunk(r.Problem, formula, w, s, func(h *head[F], ch *chunk.Chunk[F]) { r.attend(h, ch, h.item*r.parts+s.Part) })
		}
		for item := s.Item; item < s.End && r.parts == 1; item++ {
			r.normalize(item, s.Lo, s.Hi)
		}
	})
	r.joinParts()
	if r.Probabilities.Present() {
		w.Spans(r.Items(), bundle(r.Problem), r.parts, func(s chunk.Span) {
			eachChunk(r.Problem, formula, w, s, func(h *head[F], ch *chunk.Chunk[F]) {
				h.softmax(ch, ch.Values(0), ch.Values(1))
				exchange(ch.Values(0), ch.Places(), r.Probabilities, h.item, storeTo)
			})
		})
	}
}

// keyParts returns into how many parts the entries of a row are cut. Only in
// decoding are the rows too few to keep the threads busy.
func keyParts(p *problem.Problem) int {
	const partEntries, mostParts = 1024, 32
	if p.Queries == 0 || p.Queries > tiling.Side {
		return 1
	}
	return min(max(p.Mask.Entries()/p.Queries/partEntries, 1), mostParts)
}

// begin empties the rows of a span.
func (r *onlineSoftmax[F]) begin(s chunk.Span) {
	clearRows[F](r.outs, s, s.Item*r.parts+s.Part, r.parts)
	for item := s.Item; item < s.End; item++ {
		tops, sums := r.rows(item*r.parts + s.Part)
		for row := s.Lo; row < s.Hi; row++ {
			tops[row], sums[row] = F(math.Inf(-1)), 0
		}
	}
}

// rows returns the state of the rows of an item's part.
func (r *onlineSoftmax[F]) rows(part int) (tops, sums []F) {
	return sparse.Vector[F](r.top, part), sparse.Vector[F](r.sum, part)
}

// attend adds a chunk to a part.
func (r *onlineSoftmax[F]) attend(h *head[F], ch *chunk.Chunk[F], part int) {
	tops, sums := r.rows(part)
	weights, out := ch.Values(0), table[F](r.outs, part)
	h.scores(ch, weights, ch.Values(1))
	for i, end := range ch.RowPtr[1:] {
		row, scores := ch.First+i, weights[ch.RowPtr[i]:end]
		top := tops[row]
		for _, score := range scores {
			top = max(top, score)
		}
		raise(&tops[row], &sums[row], sparse.Row(out, row, h.ValueWidth), top)
	}
	for e, row := range ch.Rows {
		weights[e] -= shift(tops[row])
	}
	simd.Exp(weights)
	for i, end := range ch.RowPtr[1:] {
		sums[ch.First+i] += chunk.Sum(weights[ch.RowPtr[i]:end])
	}
	survivors, gain := h.survivors(ch)
	survivors.AddProduct(out, gain, survivors.Pick(weights), h.values, h.ValueWidth)
}

// raise makes a score the top of a row if it is greater, and rescales the row's sums to it.
func raise[F num.Native](top, sum *F, out []F, score F) {
	if score > *top {
		if *sum != 0 {
			rescale := F(math.Exp(float64(*top - score)))
			*sum *= rescale
			scale(out, rescale)
		}
		*top = score
	}
}

// joinParts normalizes the rows that were cut.
func (r *onlineSoftmax[F]) joinParts() {
	if r.parts > 1 {
		parallel.For(r.Items(), 1, func(item, _ int) { r.normalize(item, 0, r.Queries) })
	}
}

// normalize joins the parts of some rows, into out and the log-sum-exp.
func (r *onlineSoftmax[F]) normalize(item, lo, hi int) {
	first := item * r.parts
	tops, sums := core.Slice[F](r.top)[first*r.Queries:][:r.parts*r.Queries], core.Slice[F](r.sum)[first*r.Queries:]
	results, logSumExp := table[F](r.out, item), vectorOf[float64](r.LogSumExp, item)
	for row := lo; row < hi; row++ {
		result, top, sum := sparse.Row(results, row, r.ValueWidth), tops[row], sums[row]
		if r.parts > 1 {
			for at := row; at < len(tops); at += r.Queries {
				top = max(top, tops[at])
			}
			sum = 0
			clear(result)
			for part := range r.parts {
				rescale := F(math.Exp(float64(tops[part*r.Queries+row] - shift(top))))
				sum += rescale * sums[part*r.Queries+row]
				for j, v := range sparse.Row(table[F](r.outs, first+part), row, r.ValueWidth) {
					result[j] += rescale * v
				}
			}
		}
		share := F(1) // of the sum so far, beside a sink
		if r.Sinks.Present() {
			sink := core.Slice[F](r.Sinks)[item]
			higher := max(top, sink)
			share = F(math.Exp(float64(top - shift(higher))))
			top, sum = higher, share*sum+F(math.Exp(float64(sink-shift(higher))))
		}
		tops[row], sums[row] = top, sum
		if sum == 0 {
			clear(result)
		} else {
			scale(result, share/sum)
		}
	}
	simd.Map(simd.OpLog, sums[lo:hi], sums[lo:], nil, nil)
	for row := lo; row < hi; row++ {
		*logSumExp.at(row) = float64(tops[row]) + float64(sums[row])
	}
}

func scale[F num.Native](x []F, factor F) {
	if len(x) >= 24 { // A narrower row is not worth a call.
		simd.Scale(x, x, factor)
		return
	}
	for i := range x {
		x[i] *= factor
	}
}
