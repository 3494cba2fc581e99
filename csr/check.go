package csr

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

func (w *rowWork) checkReduce(c *core.Call) {
	if c.Err() != nil {
		return
	}
	if w.perRow.Rank == 0 || w.perRow.Size(-1) != w.a.Rows {
		c.Fail(errs.Shape("y is %v, a is %v", w.perRow.Layout, w.a))
		return
	}
	c.Distinct(w.perRow, w.a.Values)
	c.Distinct(w.winners)
	w.items = sparse.ItemsOf(c, w.perRow, 1)
	w.items.Exactly(w.winners, w.a.Rows)
	w.a.Values = w.items.Broadcast(w.a.Values, w.a.Entries)
}

func (w *rowWork) checkSpread(c *core.Call) {
	if c.Err() != nil {
		return
	}
	c.Distinct(w.dst.Values, w.perRow)
	w.items = sparse.ItemsOf(c, w.dst.Values, 1)
	for _, operand := range []*sparse.Operand{&w.a, &w.b} {
		if operand.Name != "" {
			c.Fail(w.dst.CheckSamePattern(*operand))
			c.InPlace(w.dst.Values, operand.Values)
			operand.Values = w.items.Broadcast(operand.Values, w.dst.Entries)
		}
	}
	w.perRow, w.winners = w.items.Broadcast(w.perRow, w.dst.Rows), w.items.Broadcast(w.winners, w.dst.Rows)
}
