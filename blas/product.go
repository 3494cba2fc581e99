package blas

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
)

// product is c = alpha·a·b + beta·c.
type product struct {
	c, a, b     core.View
	alpha, beta float64
	addend      core.View // if present, beta multiplies this instead of c; there is then no batch
}

// added returns what beta multiplies.
func (p product) added() core.View {
	if p.addend.Present() {
		return p.addend
	}
	return p.c
}

func isHalf(t num.Type) bool { return t != t.Compute() }

func (p product) sizes() (m, n, k int) { return p.c.Size(-2), p.c.Size(-1), p.a.Size(-1) }

// items returns the number of matrices in c.
func (p product) items() int { return p.c.Leading(2).Len() }

// extent is the size of a batch of products.
type extent struct{ items, m, n, k int }

func (e extent) results() float64 { return float64(e.items) * float64(e.m) * float64(e.n) }

func (p product) extent() extent {
	m, n, k := p.sizes()
	return extent{p.items(), m, n, k}
}

func extents(group []product) []extent {
	list := make([]extent, len(group))
	for i := range group {
		list[i] = group[i].extent()
	}
	return list
}

// sides returns the operands as the kernels see them: a, and the transpose of b.
func (p product) sides() [2]core.View { return [2]core.View{p.a, transpose(p.b)} }

// transposed returns the same product as cᵀ = alpha·bᵀ·aᵀ + beta·cᵀ.
func (p product) transposed() product {
	p.c, p.a, p.b = transpose(p.c), transpose(p.b), transpose(p.a)
	if p.addend.Present() {
		p.addend = transpose(p.addend)
	}
	return p
}

func transpose(v core.View) core.View { return v.With(v.Swap(-1, -2)) }

// simplified returns a checked p, whose c is not empty, as the back ends take
// it: all three have the same batch axes, c is stored by rows, and if the sum
// plays no part then both alpha and k are 0.
func (p product) simplified() product {
	if p.c.Type.Compute() == num.Float32 {
		p.alpha, p.beta = float64(float32(p.alpha)), float64(float32(p.beta))
	}
	if p.alpha == 0 || p.a.Size(-1) == 0 {
		p.alpha, p.a.Layout, p.b.Layout = 0, p.a.Narrow(-1, 0, 0), p.b.Narrow(-2, 0, 0)
	}
	batch := p.c.Leading(2)
	p.a.Layout, _ = p.a.Broadcast(append(batch.Dims(), p.a.Size(-2), p.a.Size(-1))...)
	p.b.Layout, _ = p.b.Broadcast(append(batch.Dims(), p.b.Size(-2), p.b.Size(-1))...)
	if p = p.stacked(); !rowMajor(p.c) {
		return p.transposed()
	}
	return p
}

// rowMajor tells whether v is better walked along its rows than down its columns.
func rowMajor(v core.View) bool {
	if v.Size(-2) == 1 || v.Step(-2) == 0 {
		return true
	}
	return v.Size(-1) > 1 && v.Step(-1) > 0 && v.Step(-1) <= v.Step(-2)
}

// stacked turns batch axes into more rows while their items share b and follow
// one another in a and c. One tall product is faster than many short ones.
func (p product) stacked() product {
	for p.c.Rank > 2 && (p.b.Size(-3) == 1 || p.b.Step(-3) == 0) {
		c, cOK := stack(p.c.Layout)
		a, aOK := stack(p.a.Layout)
		if !cOK || !aOK {
			break
		}
		p.c.Layout, p.a.Layout, p.b.Layout = c, a, p.b.Drop(-3)
	}
	return p
}

// stack merges the last batch axis of l with its rows, if strides can say that.
func stack(l layout.Layout) (layout.Layout, bool) {
	items, rows := l.Size(-3), l.Size(-2)
	if rows == 1 {
		return l.Drop(-2), true
	}
	merged := l.Drop(-3)
	merged.Shape[merged.Rank-2] *= items
	return merged, items == 1 || l.Step(-3) == rows*l.Step(-2)
}
