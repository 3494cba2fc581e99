package sddmm

import (
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

func hold[T dense.Float](c *core.Call, s *csr.Matrix[T], alpha float64, a, b *dense.Tensor[T], beta float64) product {
	return product{s: sparse.Out(c, "s", s), a: core.In(c, "a", a), b: core.In(c, "b", b), alpha: alpha, beta: beta}
}

// check fails c unless p is well formed, and brings it into its checked form.
func (p *product) check(c *core.Call) {
	if c.Err() != nil {
		return
	}
	if p.a.Rank < 2 || p.b.Rank < 2 || p.a.Size(-2) != p.s.Rows || p.b.Size(-1) != p.s.Cols || p.b.Size(-2) != p.width() {
		c.Fail(errs.Shape("s is %v, a is %v, b is %v", p.s, p.a.Layout, p.b.Layout))
		return
	}
	c.Distinct(p.s.Values, p.a, p.b)
	c.InPlace(p.s.Values, p.scales)
	c.Accumulates(p.s.Values, p.beta)
	p.items = sparse.ItemsOf(c, p.s.Values, 1)
	p.scales = p.items.Broadcast(p.scales, p.s.Entries)
	p.a = p.items.Broadcast(p.a, p.s.Rows, p.width())
	p.b = p.items.Broadcast(p.b, p.width(), p.s.Cols)
	p.b.Layout = p.b.Swap(-1, -2)
	if p.s.Transposed() { // sᵀ = bᵀ·aᵀ
		p.s, p.a, p.b = p.s.T(), p.b, p.a
	}
}

// check fails c unless e is well formed, and broadcasts the operands.
func (e *ends) check(c *core.Call) {
	switch {
	case c.Err() != nil:
	case e.op < Add || e.op > Multiply:
		c.Fail(errs.Argument("op is %d", e.op))
	case e.out.Rank < 2 || e.out.Size(-2) != e.p.Entries:
		c.Fail(errs.Shape("out is %v, p has %d entries", e.out.Layout, e.p.Entries))
	default:
		c.Distinct(e.out, e.a, e.b)
		e.items = sparse.ItemsOf(c, e.out, 2)
		e.a = e.items.Broadcast(e.a, e.p.Rows, e.out.Size(-1))
		e.b = e.items.Broadcast(e.b, e.p.Cols, e.out.Size(-1))
	}
}
