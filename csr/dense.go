package csr

import (
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// ToDense sets dst, [heads…, rows, cols], to a, with zeros between the entries.
func ToDense[T dense.Float](h *handle.Handle, dst *dense.Tensor[T], a *Matrix[T]) error {
	return core.Do((*core.Stream)(h), "csr.ToDense", func(c *core.Call) error {
		m := move{grid: core.In(c, "dst", dst), a: sparse.In(c, "a", a), toDense: true}
		if c.Err() != nil {
			return nil
		}
		if m.grid.Rank < 2 || m.grid.Size(-2) != m.a.Rows || m.grid.Size(-1) != m.a.Cols {
			return errs.Shape("dst is %v, a is %v", m.grid.Layout, m.a)
		}
		c.Distinct(m.grid, m.a.Values)
		m.items = sparse.ItemsOf(c, m.grid, 2)
		m.a.Values = m.items.Broadcast(m.a.Values, m.a.Entries)
		m.queue(c)
		return nil
	})
}

// Sample sets the values of s to the elements of x, [heads…, rows, cols], at its
// entries.
func Sample[T dense.Float](h *handle.Handle, s *Matrix[T], x *dense.Tensor[T]) error {
	return core.Do((*core.Stream)(h), "csr.Sample", func(c *core.Call) error {
		sample(c, sparse.Out(c, "s", s), core.In(c, "x", x))
		return nil
	})
}

func sample(c *core.Call, s sparse.Operand, x core.View) {
	if c.Err() == nil {
		c.Distinct(s.Values, x)
		items := sparse.ItemsOf(c, s.Values, 1)
		move{items: items, a: s, grid: items.Broadcast(x, s.Rows, s.Cols)}.queue(c)
	}
}

// move copies between the values of a and its entries' places in a dense grid.
// Both have the axes of items.
type move struct {
	items   sparse.Items
	a       sparse.Operand
	grid    core.View
	toDense bool
}

func (m move) queue(c *core.Call) {
	if c.Err() != nil {
		return
	}
	if m.a.Transposed() {
		m.a, m.grid.Layout = m.a.T(), m.grid.Swap(-1, -2)
	}
	s := m.a.Structure(c)
	if m.toDense {
		pointwise.Fill(c, m.grid, 0)
	}
	switch {
	case s.Entries == 0:
	case c.GPU() != nil:
		m.queueCUDA(c, s)
	default:
		m.queueCPU(c, s)
	}
}
