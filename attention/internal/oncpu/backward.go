package oncpu

import (
	"github.com/edgewise-go/edgewise/attention/internal/chunk"
	"github.com/edgewise-go/edgewise/attention/internal/fixed"
	"github.com/edgewise-go/edgewise/attention/internal/modify"
	"github.com/edgewise-go/edgewise/attention/internal/problem"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cpu"
	"github.com/edgewise-go/edgewise/internal/cpu/simd"
	"github.com/edgewise-go/edgewise/internal/kernel/expr"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/parallel"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// Backward queues the gradients that d has. If those of the sinks are among them, it returns
// the means that they are made of.
func Backward(c *core.Call, p *problem.Problem, d *problem.Gradients) (means core.View) {
	if p.Out.Type == num.Float64 {
		return backwardIn[float64](c, p, *d)
	}
	return backwardIn[float32](c, p, *d)
}

// backwardPass is a staged problem with its staged gradients. Entry by entry, each row
// of a gradient has one writer, because those of k and v go over the transpose.
type backwardPass[F num.Native] struct {
	*problem.Problem
	d problem.Gradients
	// means is Σ dOut∘out of each query, which is the mean gradient of its
	// probabilities, less the gradient of its log-sum-exp. It is absent if only
	// the gradient of v is wanted.
	means   core.View
	formula *modify.Evaluator[F]
	// dScores, if it is present, takes the gradients of the scores from the pass by keys to that
	// by queries, which then gathers no values.
	dScores core.View
}

func backwardIn[F num.Native](c *core.Call, p *problem.Problem, d problem.Gradients) core.View {
	p, tiles := staged(c, p)
	for _, grad := range []*core.View{&d.Q, &d.K, &d.V, &d.Weights} {
		staged, finish := sparse.StageResult(c, *grad, false)
		*grad = staged
		defer finish()
	}
	d.Out = sparse.Stage(c, d.Out)
	b := &backwardPass[F]{Problem: p, d: d, formula: modify.NewEvaluator[F](c, p.Modify, expr.Want{Slope: true})}
	byQueries := d.Q.Present() || d.Bias.Present() || d.Weights.Present()
	if byQueries || d.K.Present() || d.Sinks.Present() || len(d.Tables) > 0 {
		b.findMeans(c)
	}
	byKeys := d.K.Present() || d.V.Present()
	if tiles != nil {
		if byQueries || byKeys {
			b.backwardTiled(c, tiles)
		}
		p.Modify.Learn(c, d.Tables, p.Terms(), func(want expr.Want, sums fixed.Sums) { b.learnTiled(c, tiles, want, sums) })
	} else {
		if byQueries && d.K.Present() {
			b.keepScoreGradients(c)
		}
		if d.K.Present() && inLanes(p) {
			b.byKeysInLanes(c)
		} else if byKeys {
			b.byKeys(c)
		}
		if byQueries {
			b.byQueries(c)
		}
		p.Modify.Learn(c, d.Tables, p.Terms(), func(want expr.Want, sums fixed.Sums) { b.learn(c, want, sums) })
	}
	if d.Sinks.Present() {
		return b.means.With(layout.RowMajor(p.Shape(p.Heads, p.Queries)...))
	}
	return core.View{}
}

func (b *backwardPass[F]) findMeans(c *core.Call) {
	out := sparse.Stage(c, b.Out)
	b.means = c.Scratch(num.TypeOf[F](), b.Items(), b.Queries)
	c.Run(func() {
		b.eachQuery(b.ValueWidth+8, func(item, lo, hi int) {
			means, rows := sparse.Vector[F](b.means, item)[lo:hi], chunk.Counting(hi-lo)
			if b.ValueWidth == 0 {
				clear(means)
			} else {
				simd.Dots(means, 1, table[F](out, item).From(lo, 0), rows, table[F](b.d.Out, item).From(lo, 0), rows, 0, b.ValueWidth)
			}
			if b.d.LogSumExp.Present() {
				simd.Map(simd.OpSub, means, means, core.Slice[F](b.d.LogSumExp)[item*b.Queries+lo:], nil)
			}
		})
	})
}

// eachQuery runs body on several threads, for runs of the queries of each item. The heads of a bundle
// take a run in turn. width is the work for a query.
func (b *backwardPass[F]) eachQuery(width int, body func(item, lo, hi int)) {
	const run = 256
	runs, heads := num.CeilDiv(b.Queries, run), bundle(b.Problem)
	parallel.For(b.Items()/heads*runs, chunk.TaskWork/(min(run, b.Queries)*heads*width), func(from, to int) {
		for task := from; task < to; task++ {
			for h, lo := 0, task%runs*run; h < heads; h++ {
				body(task/runs*heads+h, lo, min(lo+run, b.Queries))
			}
		}
	})
}

// keepScoreGradients makes room for dScores, if that is no more than out and v take. The heads
// of a bundle lie side by side, because the pass by keys writes its entries at random.
func (b *backwardPass[F]) keepScoreGradients(c *core.Call) {
	if entries, heads := b.Mask.Entries(), bundle(b.Problem); !b.Mask.MadeAsTiles() && entries <= (b.Queries+b.Keys)*b.ValueWidth {
		room := c.Scratch(num.TypeOf[F](), b.Items()/heads, entries, heads)
		b.dScores = room.With(room.Swap(1, 2))
	}
}

// byQueries queues the gradients of q, the bias and the weights.
func (b *backwardPass[F]) byQueries(c *core.Call) {
	w := newWalk(c, b.Problem, false)
	var shares core.View // each query's share of the gradient of the weights
	if b.d.Weights.Present() {
		shares = c.Scratch(num.TypeOf[F](), b.Items(), b.Queries, b.Width)
	}
	c.Run(func() {
		w.Spans(b.Items(), bundle(b.Problem), 1, func(s chunk.Span) {
			clearRows[F](b.d.Q, s, s.Item, 1)
			clearRows[F](shares, s, s.Item, 1)
			eachChunk(b.Problem, b.formula, w, s, func(h *head[F], ch *chunk.Chunk[F]) {
				dScores := b.recall(h, ch)
				if b.d.Bias.Present() {
					exchange(dScores, ch.Places(), b.d.Bias, h.item, storeTo)
				}
				if dQ := table[F](b.d.Q, h.item); dQ.Data != nil {
					h.arithmetic.AddGradient(ch, h.operands, dQ, dScores)
				}
				if share := table[F](shares, h.item); share.Data != nil {
					h.arithmetic.AddWeightsGradient(ch, h.operands, share, dScores)
				}
			})
		})
		if shares.Present() {
			parallel.For(b.Items(), chunk.TaskWork/(b.Queries*b.Width+1), func(lo, hi int) {
				for item := lo; item < hi; item++ {
					sumRows(sparse.Vector[F](b.d.Weights, item), table[F](shares, item), b.Queries)
				}
			})
		}
	})
}

// byKeys queues the gradients of k and v.
func (b *backwardPass[F]) byKeys(c *core.Call) {
	w, group := newWalk(c, b.Problem, true), b.Group()
	c.Run(func() {
		w.Spans(b.Items()/group, num.CeilDiv(bundle(b.Problem), group), 1, func(s chunk.Span) {
			clearRows[F](b.d.K, s, s.Item, 1)
			clearRows[F](b.d.V, s, s.Item, 1)
			s.Item, s.End = s.Item*group, s.End*group
			eachChunk(b.Problem, b.formula, w, s, func(h *head[F], ch *chunk.Chunk[F]) {
				dScores := b.recompute(h, ch, table[F](b.d.V, h.item/group))
				if dK := table[F](b.d.K, h.item/group); dK.Data != nil {
					h.arithmetic.AddGradient(ch, h.operands, dK, dScores)
				}
				if b.dScores.Present() {
					vectorOf[F](b.dScores, h.item).scatter(dScores, ch.Places().Number)
				}
			})
		})
	})
}

// learn queues the terms of a table's gradient, for one of the formula's reads.
func (b *backwardPass[F]) learn(c *core.Call, want expr.Want, sums fixed.Sums) {
	w, formula := newWalk(c, b.Problem, false), modify.NewEvaluator[F](c, b.Modify, want)
	c.Run(func() {
		w.Spans(b.Items(), bundle(b.Problem), 1, func(s chunk.Span) {
			eachChunk(b.Problem, formula, w, s, func(h *head[F], ch *chunk.Chunk[F]) {
				addTerms(sums, ch.Indices(), b.recompute(h, ch, cpu.Dense[F]{}), ch.Values(partials))
			})
		})
	})
}

// addTerms adds terms to the elements of a table's gradient, where the formula's derivatives are not 0.
func addTerms[F num.Native](sums fixed.Sums, elements []int32, terms, partials []F) {
	for e, partial := range partials {
		if partial == 0 { // A branch that is not taken gets no NaN.
			terms[e] = 0
		}
	}
	fixed.Add(sums, elements, terms)
}

// recall is [backwardPass.recompute] for the pass by queries.
func (b *backwardPass[F]) recall(h *head[F], ch *chunk.Chunk[F]) []F {
	if !b.dScores.Present() {
		return b.recompute(h, ch, cpu.Dense[F]{})
	}
	if !b.Score.Scalar { // Its gradient multiplies no row of k, so it need not know what is masked.
		h.scores(ch, ch.Values(0), ch.Values(1))
	}
	return vectorOf[F](b.dScores, h.item).gather(ch.Values(2), ch.Places().Number)
}

// recompute adds a transposed chunk's terms to dV, if that has data. Unless they are not
// needed it returns the gradients of the scores, taken before any activation.
func (b *backwardPass[F]) recompute(h *head[F], ch *chunk.Chunk[F], dV cpu.Dense[F]) []F {
	p, dScores, dOut := ch.Values(0), ch.Values(2), table[F](b.d.Out, h.item)
	derivatives := h.softmax(ch, p, ch.Values(1))
	survivors, gain := h.survivors(ch)
	if dV.Data != nil {
		survivors.AddProduct(dV, gain, survivors.Pick(p), dOut, b.ValueWidth)
	}
	if ch.Transposed && !b.d.K.Present() {
		return nil
	}
	queries, _ := ch.Pairs()
	means, dP := sparse.Vector[F](b.means, h.item), ch.Values(3)[:len(survivors.Rows)]
	for e, query := range queries {
		dScores[e] = -means[query]
	}
	survivors.Dots(dP, gain, dOut, h.values, b.ValueWidth)
	for i, e := range survivors.Origins() {
		dScores[e] += dP[i]
	}
	simd.Map(simd.OpMul, dScores, dScores, p, nil)
	if derivatives != nil {
		simd.Map(simd.OpMul, dScores, dScores, derivatives, nil)
	}
	chunk.Clear(dScores, ch.Masked)
	return dScores
}

// sumRows sets dst to the sum of the rows of t.
func sumRows[F num.Native](dst []F, t cpu.Dense[F], rows int) {
	var sums [problem.MaxWidth]float64
	for row := range rows {
		for j, v := range sparse.Row(t, row, len(dst)) {
			sums[j] += float64(v)
		}
	}
	num.Store(dst, 1, sums[:len(dst)])
}
