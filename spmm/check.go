package spmm

import (
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

func hold[T dense.Float](c *core.Call, yName string, y *dense.Tensor[T], a *csr.Matrix[T], x *dense.Tensor[T], options Options[T]) product {
	return product{
		y: core.In(c, yName, y), a: sparse.In(c, "a", a), x: core.In(c, "x", x),
		edges: core.Optional(c, "Edges", options.Edges), winners: core.Optional(c, "Winners", options.Winners),
		reduction: options.Reduction, combine: options.Combine,
	}
}

// check fails c unless p is well formed, and broadcasts the operands.
func (p *product) check(c *core.Call) {
	if c.Err() != nil {
		return
	}
	c.Fail(p.checkOptions())
	if p.y.Rank == 0 || p.x.Rank == 0 || (p.x.Rank == 1) != (p.y.Rank == 1) {
		c.Fail(errs.Shape("%s is %v, x is %v, and both must be vectors or else matrices", p.y.Name, p.y.Layout, p.x.Layout))
		return
	}
	inner := min(p.y.Rank, 2)
	switch {
	case p.x.Size(-inner) != p.a.Cols:
		c.Fail(errs.Shape("x is %v, a is %v", p.x.Layout, p.a))
	case p.y.Size(-inner) != p.a.Rows || inner == 2 && p.width() != p.x.Size(-1):
		c.Fail(errs.Shape("%s is %v, a is %v, x is %v", p.y.Name, p.y.Layout, p.a, p.x.Layout))
	}
	p.items = sparse.ItemsOf(c, p.y, inner)
	p.a.Values = p.items.Broadcast(p.a.Values, p.a.Entries)
	p.x = p.items.Broadcast(p.x, p.dims(p.a.Cols)...)
	p.edges = p.items.Broadcast(p.edges, p.dims(p.a.Entries)...)
	p.items.Exactly(p.winners, p.dims(p.a.Rows)...)
	if p.y.Rank == 1 {
		asColumns(&p.y, &p.x, &p.edges, &p.winners)
	}
}

// dims returns the last axes of a dense operand with the given rows.
func (p *product) dims(rows int) []int {
	if p.y.Rank == 1 {
		return []int{rows}
	}
	return []int{rows, p.width()}
}

func (p *product) checkOptions() error {
	if p.combine < Add || p.combine > Multiply {
		return errs.Argument("Combine is %d", p.combine)
	}
	return p.reduction.check(p.winners)
}

func (r Reduction) check(winners core.View) error {
	switch {
	case r < Sum || r > Min:
		return errs.Argument("Reduction is %d", r)
	case winners.Present() && !r.picks():
		return errs.Argument("Winners is set, and Reduction is not Max or Min")
	}
	return nil
}

func (r Reduction) checkGradient(winners core.View) error {
	if r.picks() && !winners.Present() {
		return errs.Argument("Winners is nil, and the gradient of Max or Min needs it")
	}
	return nil
}

// asColumns turns vectors into matrices of one column.
func asColumns(views ...*core.View) {
	for _, v := range views {
		if v.Present() && v.Rank < layout.MaxRank {
			v.Layout = v.Insert(v.Rank)
		}
	}
}

func (g *gradient) check(c *core.Call) {
	destinations := []core.View{g.dx, g.dValues, g.dEdges}
	for i, dst := range destinations {
		c.Distinct(dst, append([]core.View{g.y, g.a.Values, g.x, g.edges}, destinations[:i]...)...)
	}
	given := g.product
	g.product.check(c)
	if c.Err() != nil {
		return
	}
	c.Fail(g.reduction.checkGradient(g.winners))
	if g.dEdges.Present() && !g.edges.Present() {
		c.Fail(errs.Argument("Grads.Edges is set, and Edges is nil"))
	}
	g.items.Exactly(g.dx, given.dims(g.a.Cols)...)
	g.items.Exactly(g.dValues, g.a.Entries)
	g.items.Exactly(g.dEdges, given.dims(g.a.Entries)...)
	if given.y.Rank == 1 {
		asColumns(&g.dx, &g.dEdges)
	}
}
