package attention

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cpu"
	"github.com/edgewise-go/edgewise/internal/cpu/simd"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/parallel"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

func (p *problem) backwardOnCPU(c *core.Call, d *gradients) {
	if p.out.Type == num.Float64 {
		backwardIn[float64](c, p.staged(c), *d)
	} else {
		backwardIn[float32](c, p.staged(c), *d)
	}
}

// backwardPass is a staged problem with its staged gradients. Each row of a
// gradient has one writer, because those of k and v go over the transpose.
type backwardPass[F num.Native] struct {
	*problem
	d gradients
	// means is Σ dOut∘out of each query, which is the mean gradient of its
	// probabilities. It is absent if only the gradient of v is wanted.
	means core.View
}

func backwardIn[F num.Native](c *core.Call, p *problem, d gradients) {
	for _, grad := range []*core.View{&d.q, &d.k, &d.v, &d.weights} {
		staged, finish := sparse.StageResult(c, *grad, false)
		*grad = staged
		defer finish()
	}
	d.out = sparse.Stage(c, d.out)
	b := &backwardPass[F]{problem: p, d: d}
	byQueries := d.q.Present() || d.bias.Present() || d.weights.Present()
	if byQueries || d.k.Present() {
		b.findMeans(c)
	}
	if byQueries {
		b.byQueries(c)
	}
	if d.k.Present() || d.v.Present() {
		b.byKeys(c)
	}
}

func (b *backwardPass[F]) findMeans(c *core.Call) {
	out := sparse.Stage(c, b.out)
	b.means = c.Scratch(num.TypeOf[F](), b.items(), b.queries)
	c.Run(func() {
		means := core.Slice[F](b.means)
		parallel.For(len(means), taskWork/(b.valueWidth+8), func(lo, hi int) {
			for lo < hi {
				item := lo / b.queries
				results, dOut := table[F](out, item), table[F](b.d.out, item)
				for row := lo % b.queries; row < b.queries && lo < hi; row, lo = row+1, lo+1 {
					var sum, other F
					result := sparse.Row(results, row, b.valueWidth)
					for j, g := range sparse.Row(dOut, row, b.valueWidth) {
						sum, other = other+g*result[j], sum
					}
					means[lo] = sum + other
				}
			}
		})
	})
}

// byQueries queues the gradients of q, the bias and the weights.
func (b *backwardPass[F]) byQueries(c *core.Call) {
	w := b.walk(c, false)
	var shares core.View // each query's share of the gradient of the weights
	if b.d.weights.Present() {
		shares = c.Scratch(num.TypeOf[F](), b.items(), b.queries, b.width)
	}
	c.Run(func() {
		w.spans(b.items(), 1, func(item int, s span) {
			h, dQ, share := headOf[F](b.problem, item), clearRows[F](b.d.q, item, s), clearRows[F](shares, item, s)
			chunks(w, s, func(ch *chunk[F]) {
				_, dScores := b.recompute(h, ch)
				if b.d.bias.Present() {
					exchange(ch, dScores, b.d.bias, item, storeTo)
				}
				if dQ.Data != nil {
					h.addGradient(ch, dQ, dScores)
				}
				if share.Data != nil {
					h.addLeakySums(ch, share, dScores, nil)
				}
			})
		})
		if shares.Present() {
			parallel.For(b.items(), taskWork/(b.queries*b.width+1), func(lo, hi int) {
				for item := lo; item < hi; item++ {
					sumRows(sparse.Vector[F](b.d.weights, item), table[F](shares, item), b.queries)
				}
			})
		}
	})
}

// byKeys queues the gradients of k and v.
func (b *backwardPass[F]) byKeys(c *core.Call) {
	w, group := b.walk(c, true), b.group()
	c.Run(func() {
		w.spans(b.items()/group, 1, func(shared int, s span) {
			dK, dV := clearRows[F](b.d.k, shared, s), clearRows[F](b.d.v, shared, s)
			chunks(w, s, func(ch *chunk[F]) {
				for item := shared * group; item < (shared+1)*group; item++ {
					h := headOf[F](b.problem, item)
					kept, dScores := b.recompute(h, ch)
					if dK.Data != nil {
						h.addGradient(ch, dK, dScores)
					}
					if dV.Data != nil {
						ch.addProduct(dV, 1, kept, ch.unheard, table[F](b.d.out, item), b.valueWidth)
					}
				}
			})
		})
	})
}

// recompute returns the probabilities after dropout, and unless they are not
// needed the gradients of the scores, which for GAT are those before LeakyReLU.
func (b *backwardPass[F]) recompute(h head[F], ch *chunk[F]) (kept, dScores []F) {
	p, slopes, dScores := ch.values(0), ch.values(1), ch.values(2)
	h.softmax(ch, p, slopes)
	kept = h.drop(ch, ch.values(3), p)
	if ch.transposed && !b.d.k.Present() {
		return kept, nil
	}
	ch.dots(dScores, 1, table[F](b.d.out, h.item), h.val, b.valueWidth)
	clearAt(dScores, ch.unheard)
	queries, _ := ch.pairs()
	means := sparse.Vector[F](b.means, h.item)
	for e, query := range queries {
		dScores[e] = kept[e]*dScores[e] - p[e]*means[query]
	}
	if b.form == gat {
		for e, slope := range slopes {
			dScores[e] *= slope
		}
	}
	clearAt(dScores, ch.masked)
	return kept, dScores
}

// addGradient adds to the gradient of q, or if ch is transposed to that of k.
func (h head[F]) addGradient(ch *chunk[F], grad cpu.Dense[F], dScores []F) {
	switch h.form {
	case dot:
		_, other := ch.sides(h.query, h.key)
		ch.addProduct(grad, F(h.scale), dScores, ch.masked, other, h.width)
	case gat:
		for i, end := range ch.rowPtr[1:] {
			grad.Data[(ch.first+i)*grad.Stride] += total(dScores[ch.rowPtr[i]:end])
		}
	case gatv2:
		h.addLeakySums(ch, grad, dScores, h.vector)
	}
}

// addLeakySums is [simd.LeakySums] over the entries that are not masked.
func (h head[F]) addLeakySums(ch *chunk[F], sums cpu.Dense[F], dScores, vector []F) {
	if ch, dScores = ch.without(ch.masked, dScores); len(dScores) > 0 {
		simd.LeakySums(sums, dScores, h.sums(ch), vector)
	}
}

// sumRows sets dst to the sum of the rows of t.
func sumRows[F num.Native](dst []F, t cpu.Dense[F], rows int) {
	var sums [maxWidth]float64
	for row := range rows {
		for j, v := range sparse.Row(t, row, len(dst)) {
			sums[j] += float64(v)
		}
	}
	num.Store(dst, 1, sums[:len(dst)])
}
