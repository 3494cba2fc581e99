package oncpu

import (
	"math"

	"github.com/edgewise-go/edgewise/attention/internal/fixed"
	"github.com/edgewise-go/edgewise/attention/internal/modify"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cpu/simd"
	"github.com/edgewise-go/edgewise/internal/kernel/expr"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// forwardTiled is the forward pass of the tiled engine.
func (r *onlineSoftmax[F]) forwardTiled(t *tiled, formula *modify.Evaluator[F]) {
	eachBlock(t, formula, r.parts, r.attendBlock)
	r.joinParts()
	if t.Probabilities.Present() {
		eachBlock(t, formula, r.parts, func(b *block[F]) {
			b.readLogSumExp()
			for _, s := range b.steps {
				b.enter(s)
				b.exchange(b.softmax(), t.Probabilities, storeTo)
			}
		})
	}
}

// attendBlock fills r for a block.
func (r *onlineSoftmax[F]) attendBlock(b *block[F]) {
	var tops, sums [stepSide]F
	cols, width := b.cols(), b.ValueWidth
	for col := range cols {
		tops[col] = F(math.Inf(-1))
	}
	outs := b.sums[:cols*width]
	clear(outs)
	for _, s := range b.steps {
		b.enter(s)
		for col, top := range fold(b.spare[:], b.s, cols, func(dst, x, y []F) { maxima(dst, x, y, b.weights[:]) }) {
			raise(&tops[col], &sums[col], outs[col*width:][:width], top)
			b.shifts[col] = shift(tops[col])
		}
		weights := b.weights[:len(b.s)]
		b.shifts.spread(cols)
		for at, run := 0, b.shifts.run(cols); at < len(weights); at += run {
			w := weights[at:min(at+run, len(weights))]
			simd.Map(simd.OpSub, w, b.s[at:], b.shifts[:], nil)
			simd.Exp(w)
		}
		simd.Add(sums[:cols], sums[:], fold(b.spare[:], weights, cols, simd.Add))
		b.byKey.set(b.v, b.keys, width)
		b.byKey.product(outs, cols, 1, b.byKeys(b.drop(weights, weights)).T(), 1, b.survives)
	}
	for h := range b.heads {
		item, first := b.head.item+h, h*b.rows
		part := item*r.parts + b.part
		allTops, allSums := r.rows(part)
		copy(allTops[b.row:][:b.rows], tops[first:])
		copy(allSums[b.row:][:b.rows], sums[first:])
		for i, rows := 0, table[F](r.outs, part); i < b.rows; i++ {
			copy(sparse.Row(rows, b.row+i, width), outs[(first+i)*width:])
		}
		if r.parts == 1 {
			r.normalize(item, b.row, b.row+b.rows)
		}
	}
}

// readLogSumExp prepares [block.softmax].
func (b *block[F]) readLogSumExp() {
	for h := range b.heads {
		logSumExp := vectorOf[float64](b.LogSumExp, b.head.item+h)
		for i := range b.rows {
			b.shifts[h*b.rows+i], b.rests[h*b.rows+i] = split[F](*logSumExp.at(b.row + i))
		}
	}
	b.shifts.spread(b.cols())
	b.rests.spread(b.cols())
}

// softmax returns the probabilities of the step.
func (b *block[F]) softmax() []F {
	p := b.weights[:len(b.s)]
	for at, run := 0, b.shifts.run(b.cols()); at < len(p); at += run {
		w := p[at:min(at+run, len(p))]
		simd.Map(simd.OpSub, w, b.s[at:], b.shifts[:], nil)
		simd.Map(simd.OpSub, w, w, b.rests[:], nil)
		simd.Exp(w)
	}
	mend(p, b.attends) // The log-sum-exp may be NaN.
	return p
}

// backwardTiled queues the gradients of q, k, v and the bias, in one pass of five products. A block
// owns its rows of dQ, and the blocks take turns to add to those of dK and dV.
func (g *backwardPass[F]) backwardTiled(c *core.Call, t *tiled) {
	for _, grad := range []core.View{g.d.K, g.d.V} {
		if grad.Present() {
			pointwise.Fill(c, grad, 0)
		}
	}
	c.Run(func() {
		strips, keyItems := num.CeilDiv(t.Keys, stepSide), t.Items()/t.Group()
		queue, draws, drawn := newTurns(keyItems*strips), newTurns(keyItems), make([]int32, keyItems*strips)
		eachBlock(t, g.formula, 1, func(b *block[F]) {
			dQ, keyItem := b.sums[:b.cols()*b.Width], b.head.item/b.Group()
			draws.take(keyItem, b.number, func() {
				for i, s := range b.steps {
					next := &drawn[keyItem*strips+int(s.key)/stepSide]
					b.steps[i].turn = *next
					*next++
				}
			})
			g.begin(b)
			clear(dQ)
			for _, s := range b.steps {
				g.step(b, s, dQ)
				queue.take(keyItem*strips+b.key/stepSide, int(s.turn), func() {
					addRows(g.d.K, keyItem, b.key, b.dK[:b.keys*b.Width])
					addRows(g.d.V, keyItem, b.key, b.dV[:b.keys*b.ValueWidth])
				})
			}
			if g.d.Q.Present() {
				b.eachColumn(g.d.Q, func(col int, row []F) { copy(row, dQ[col*len(row):]) })
			}
		})
	})
}

// begin reads what the backward pass needs of a block's queries.
func (g *backwardPass[F]) begin(b *block[F]) {
	b.readLogSumExp()
	b.load(&b.dOut, g.d.Out)
	b.byQuery.set(b.q.rows, b.cols(), b.Width)
	b.byResult.set(b.dOut.rows, b.cols(), b.ValueWidth)
	if g.means.Present() {
		for h := range b.heads {
			copy(b.means[h*b.rows:][:b.rows], sparse.Vector[F](g.means, b.head.item+h)[b.row:])
		}
		b.means.spread(b.cols())
	}
}

// step adds a step's terms to dQ, and leaves those of dK and dV in b.
func (g *backwardPass[F]) step(b *block[F], s step, dQ []F) {
	derivatives := b.enter(s)
	p, scale := b.softmax(), b.head.operands.Scale
	if g.d.V.Present() {
		b.byResult.product(b.dV[:], b.keys, 1, b.byKeys(b.drop(b.kept[:], p)), 0, b.survives)
	}
	if !g.means.Present() {
		return
	}
	dScores := b.scoreGradients(p, derivatives)
	if g.d.Bias.Present() {
		b.exchange(dScores, g.d.Bias, storeTo)
	}
	if g.d.K.Present() {
		b.byQuery.product(b.dK[:], b.keys, scale, b.byKeys(dScores), 0, b.attends)
	}
	if g.d.Q.Present() {
		b.byKey.set(b.k, b.keys, b.Width)
		b.byKey.product(dQ, b.cols(), scale, b.byKeys(dScores).T(), 1, b.attends)
	}
}

// scoreGradients returns the gradients of the step's scores, times any derivatives.
func (b *block[F]) scoreGradients(p, derivatives []F) []F {
	d := b.dots(b.dScores[:], 1, b.v, &b.dOut, b.ValueWidth)
	b.drop(d, d)
	for at, run := 0, b.means.run(b.cols()); at < len(d); at += run {
		w := d[at:min(at+run, len(d))]
		simd.Map(simd.OpSub, w, w, b.means[:], nil)
		simd.Map(simd.OpMul, w, w, p[at:], nil)
	}
	if derivatives != nil {
		simd.Map(simd.OpMul, d, d, derivatives, nil)
	}
	mend(d, b.attends)
	return d
}

// learnTiled is [backwardPass.learn] for the tiled engine.
func (g *backwardPass[F]) learnTiled(c *core.Call, t *tiled, want expr.Want, sums fixed.Sums) {
	formula := modify.NewEvaluator[F](c, g.Modify, want)
	c.Run(func() {
		eachBlock(t, formula, 1, func(b *block[F]) {
			g.begin(b)
			for _, s := range b.steps {
				partials := b.enter(s)
				addTerms(sums, b.elements[:], b.scoreGradients(b.softmax(), partials), partials)
			}
		})
	})
}

// addRows adds terms to the rows of an item of v, which may be absent, from the given one on.
func addRows[F num.Native](v core.View, item, first int, terms []F) {
	if !v.Present() {
		return
	}
	rows, width := table[F](v, item).From(first, 0), v.Size(-1)
	if rows.Stride == width {
		width = len(terms)
	}
	for i := range len(terms) / width {
		row := sparse.Row(rows, i, width)
		simd.Add(row, row, terms[i*width:])
	}
}
