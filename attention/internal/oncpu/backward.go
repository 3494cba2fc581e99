package oncpu

import (
	"github.com/edgewise-go/edgewise/attention/internal/chunk"
	"github.com/edgewise-go/edgewise/attention/internal/fixed"
	"github.com/edgewise-go/edgewise/attention/internal/modify"
	"github.com/edgewise-go/edgewise/attention/internal/problem"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cpu"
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

// backwardPass is a staged problem with its staged gradients. Each row of a
// gradient has one writer, because those of k and v go over the transpose.
type backwardPass[F num.Native] struct {
	*problem.Problem
	d problem.Gradients
	// means is Σ dOut∘out of each query, which is the mean gradient of its
	// probabilities, less the gradient of its log-sum-exp. It is absent if only
	// the gradient of v is wanted.
	means   core.View
	formula *modify.Evaluator[F]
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
		if byQueries {
			b.byQueries(c)
		}
		if byKeys {
			b.byKeys(c)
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
		means := core.Slice[F](b.means)
		parallel.For(len(means), chunk.TaskWork/(b.ValueWidth+8), func(lo, hi int) {
			for lo < hi {
				item := lo / b.Queries
				results, dOut := table[F](out, item), table[F](b.d.Out, item)
				for row := lo % b.Queries; row < b.Queries && lo < hi; row, lo = row+1, lo+1 {
					var sum, other F
					result := sparse.Row(results, row, b.ValueWidth)
					for j, g := range sparse.Row(dOut, row, b.ValueWidth) {
						sum, other = other+g*result[j], sum
					}
					means[lo] = sum + other
				}
			}
		})
		for i, g := range core.Slice[F](b.d.LogSumExp) {
			means[i] -= g
		}
	})
}

// byQueries queues the gradients of q, the bias and the weights.
func (b *backwardPass[F]) byQueries(c *core.Call) {
	w := newWalk(c, b.Problem, false)
	var shares core.View // each query's share of the gradient of the weights
	if b.d.Weights.Present() {
		shares = c.Scratch(num.TypeOf[F](), b.Items(), b.Queries, b.Width)
	}
	c.Run(func() {
		w.Spans(b.Items(), 1, func(item int, s chunk.Span) {
			h, dQ, share := headOf(b.Problem, b.formula, item), clearRows[F](b.d.Q, item, s), clearRows[F](shares, item, s)
			chunk.Each(w, s, func(ch *chunk.Chunk[F]) {
				_, dScores := b.recompute(h, ch)
				if b.d.Bias.Present() {
					exchange(dScores, ch.Places(), b.d.Bias, item, storeTo)
				}
				if dQ.Data != nil {
					h.arithmetic.AddGradient(ch, h.operands, dQ, dScores)
				}
				if share.Data != nil {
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
		w.Spans(b.Items()/group, 1, func(keyItem int, s chunk.Span) {
			dK, dV := clearRows[F](b.d.K, keyItem, s), clearRows[F](b.d.V, keyItem, s)
			chunk.Each(w, s, func(ch *chunk.Chunk[F]) {
				for item := keyItem * group; item < (keyItem+1)*group; item++ {
					h := headOf(b.Problem, b.formula, item)
					kept, dScores := b.recompute(h, ch)
					if dK.Data != nil {
						h.arithmetic.AddGradient(ch, h.operands, dK, dScores)
					}
					if dV.Data != nil {
						ch.AddProduct(dV, 1, kept, ch.Skipped, table[F](b.d.Out, item), b.ValueWidth)
					}
				}
			})
		})
	})
}

// learn queues the terms of a table's gradient, for one of the formula's reads.
func (b *backwardPass[F]) learn(c *core.Call, want expr.Want, sums fixed.Sums) {
	w, formula := newWalk(c, b.Problem, false), modify.NewEvaluator[F](c, b.Modify, want)
	c.Run(func() {
		w.Spans(b.Items(), 1, func(item int, s chunk.Span) {
			h := headOf(b.Problem, formula, item)
			chunk.Each(w, s, func(ch *chunk.Chunk[F]) {
				_, terms := b.recompute(h, ch)
				addTerms(sums, ch.Indices(), terms, ch.Values(partials))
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

// recompute returns the probabilities after dropout, and unless they are not
// needed the gradients of the scores, taken before any activation.
func (b *backwardPass[F]) recompute(h head[F], ch *chunk.Chunk[F]) (kept, dScores []F) {
	p, dScores := ch.Values(0), ch.Values(2)
	derivatives := h.softmax(ch, p, ch.Values(1))
	kept = h.drop(ch, ch.Values(3), p)
	if ch.Transposed && !b.d.K.Present() {
		return kept, nil
	}
	ch.Dots(dScores, 1, table[F](b.d.Out, h.item), h.values, b.ValueWidth)
	chunk.Clear(dScores, ch.Skipped)
	queries, _ := ch.Pairs()
	means := sparse.Vector[F](b.means, h.item)
	for e, query := range queries {
		dScores[e] = kept[e]*dScores[e] - p[e]*means[query]
	}
	for e, derivative := range derivatives {
		dScores[e] *= derivative
	}
	chunk.Clear(dScores, ch.Masked)
	return kept, dScores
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
