package attention

import (
	"math"

	"github.com/edgewise-go/edgewise/attention/internal/tiling"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cpu/simd"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/parallel"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

func (p *problem) forwardOnCPU(c *core.Call) {
	if p.out.Type == num.Float64 {
		forwardIn[float64](c, p.staged(c))
	} else {
		forwardIn[float32](c, p.staged(c))
	}
}

// running is the softmax of each row over each part of its entries: their
// greatest score, Σ exp(score − top), and the values summed with those weights.
// Its items are the problem's, each followed by its parts.
type running[F num.Native] struct {
	parts          int
	top, sum, outs core.View
}

func forwardIn[F num.Native](c *core.Call, p *problem) {
	w, items, t := p.walk(c, false), p.items(), num.TypeOf[F]()
	out, finish := sparse.StageResult(c, p.out, false)
	r := running[F]{parts: p.keyParts(), outs: out}
	r.top, r.sum = c.Scratch(t, items*r.parts, p.queries), c.Scratch(t, items*r.parts, p.queries)
	if r.parts > 1 {
		r.outs = c.Scratch(t, items*r.parts, p.queries, p.valueWidth)
	}
	if !p.logSumExp.Present() {
		p.logSumExp = c.Scratch(num.Float64, items, p.queries)
	}
	c.Run(func() {
		w.spans(items, r.parts, func(item int, s span) {
			h := headOf[F](p, item)
			if r.attend(h, w, s); r.parts == 1 {
				r.normalize(h, out, s)
			}
		})
		if r.parts > 1 {
			parallel.For(items, 1, func(item, _ int) { r.normalize(headOf[F](p, item), out, span{hi: p.queries}) })
		}
		if p.probabilities.Present() {
			w.spans(items, r.parts, func(item int, s span) {
				h := headOf[F](p, item)
				chunks(w, s, func(ch *chunk[F]) {
					h.softmax(ch, ch.values(0), ch.values(1))
					exchange(ch, ch.values(0), p.probabilities, item, storeTo)
				})
			})
		}
	})
	finish()
}

// keyParts returns into how many parts the entries of a row are cut. Only in
// decoding are the rows too few to keep the threads busy.
func (p *problem) keyParts() int {
	const partEntries, mostParts = 1024, 32
	if p.queries == 0 || p.queries > tiling.Side {
		return 1
	}
	return min(max(p.mask.Entries()/p.queries/partEntries, 1), mostParts)
}

// attend fills r for a span.
func (r running[F]) attend(h head[F], w *walk, s span) {
	part := h.item*r.parts + s.part
	tops, sums, out := sparse.Vector[F](r.top, part), sparse.Vector[F](r.sum, part), clearRows[F](r.outs, part, s)
	for row := s.lo; row < s.hi; row++ {
		tops[row], sums[row] = F(math.Inf(-1)), 0
	}
	chunks(w, s, func(ch *chunk[F]) {
		weights := ch.values(0)
		h.scores(ch, weights, ch.values(1))
		for i, end := range ch.rowPtr[1:] {
			row, scores := ch.first+i, weights[ch.rowPtr[i]:end]
			top := tops[row]
			for _, score := range scores {
				if score > top {
					top = score
				}
			}
			if top > tops[row] && sums[row] != 0 {
				fade := F(math.Exp(float64(tops[row] - top)))
				sums[row] *= fade
				scale(sparse.Row(out, row, h.valueWidth), fade)
			}
			tops[row], top = top, shift(top)
			for e := range scores {
				scores[e] -= top
			}
		}
		simd.Exp(weights)
		for i, end := range ch.rowPtr[1:] {
			sums[ch.first+i] += total(weights[ch.rowPtr[i]:end])
		}
		kept := h.drop(ch, weights, weights)
		ch.addProduct(out, 1, kept, ch.unheard, h.val, h.valueWidth)
	})
}

// normalize joins the parts of some rows, into out and the log-sum-exp.
func (r running[F]) normalize(h head[F], out core.View, s span) {
	first := h.item * r.parts
	tops, sums := core.Slice[F](r.top)[first*h.queries:][:r.parts*h.queries], core.Slice[F](r.sum)[first*h.queries:]
	results, logSumExp := table[F](out, h.item), lineOf[float64](h.logSumExp, h.item)
	for row := s.lo; row < s.hi; row++ {
		result, top, sum := sparse.Row(results, row, h.valueWidth), tops[row], sums[row]
		if r.parts > 1 {
			for at := row; at < len(tops); at += h.queries {
				top = max(top, tops[at])
			}
			sum = 0
			clear(result)
			for part := range r.parts {
				fade := F(math.Exp(float64(tops[part*h.queries+row] - shift(top))))
				sum += fade * sums[part*h.queries+row]
				for j, v := range sparse.Row(table[F](r.outs, first+part), row, h.valueWidth) {
					result[j] += fade * v
				}
			}
		}
		*logSumExp.at(row) = float64(top) + math.Log(float64(sum))
		if sum == 0 {
			clear(result)
		} else {
			scale(result, 1/sum)
		}
	}
}

func scale[F num.Native](x []F, factor F) {
	for i := range x {
		x[i] *= factor
	}
}

// total keeps two sums, to halve the chain of additions.
func total[F num.Native](x []F) F {
	var sum, other F
	for _, v := range x {
		sum, other = other+v, sum
	}
	return sum + other
}
