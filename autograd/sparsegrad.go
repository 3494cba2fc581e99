package autograd

import (
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/ops/sparsegrad"
)

// SparseGrad is the gradient of a table of which a pass looks up only some rows. It lists
// the ids that were looked up, with a row for each, so its memory and time do not grow with
// the table. Half precision is kept in float32. An optimiser's step empties it.
//
// A recording fixes the number of ids, and reads their values anew. So a recorded call that
// reads a sparse gradient, such as a step, needs all the passes that made it in the same
// recording, and otherwise the capture or the replay fails. Passes can be captured without their step.
type SparseGrad[T dense.Float] sparsegrad.Gradient

func (g *SparseGrad[T]) list() *sparsegrad.Gradient { return (*sparsegrad.Gradient)(g) }

// NewSparseGrad makes the empty gradient of a table of rows×width. The caller closes it.
func NewSparseGrad[T dense.Float](h *handle.Handle, rows, width int) (*SparseGrad[T], error) {
	const name = "autograd.NewSparseGrad"
	var g *sparsegrad.Gradient
	err := core.Do((*core.Stream)(h), name, func(c *core.Call) error {
		c.Immediate("making a sparse gradient")
		g = sparsegrad.New(c, num.TypeOf[T](), rows, width)
		return nil
	})
	if err == nil {
		err = core.Do((*core.Stream)(h), name, func(c *core.Call) error {
			c.Spend(c.In("the gradient", g.Mark()))
			return nil
		})
	}
	if err != nil {
		return nil, err
	}
	return (*SparseGrad[T])(g), nil
}

// WatchRows is [Watch] for a table with a sparse gradient. [Gather] along its first axis, by a
// vector, gives the gradient of the rows that it picks. Any other use gives one for every row.
func WatchRows[T dense.Float](t *Tape, table *dense.Tensor[T], grad *SparseGrad[T]) *Var[T] {
	if t.Inference() {
		return Const(t, table)
	}
	return varOf[T](t.watch("autograd.WatchRows", borrow(table), grad.list().Mark(), grad.list()))
}

// Scale multiplies g by alpha.
func (g *SparseGrad[T]) Scale(h *handle.Handle, alpha float64) error {
	return core.Do((*core.Stream)(h), "SparseGrad.Scale", func(c *core.Call) error {
		c.Reworks(c.Out("the gradient", g.list().Mark()))
		g.list().Scale(c, alpha)
		return nil
	})
}

// ToDense writes g to dst, which has the shape of the table.
func (g *SparseGrad[T]) ToDense(h *handle.Handle, dst *dense.Tensor[T]) error {
	return core.Do((*core.Stream)(h), "SparseGrad.ToDense", func(c *core.Call) error {
		dst := core.In(c, "dst", dst)
		c.In("the gradient", g.list().Mark())
		if c.Distinct(dst); c.Err() != nil {
			return nil
		}
		if !dst.SameShape(g.list().Table()) {
			return errs.Shape("dst is %v, the gradient is %v", dst.Layout, g.list().Table())
		}
		sums, rows := g.list().Merged(c)
		pointwise.Fill(c, dst, 0)
		rows.Scatter(c, dst, sums, 0)
		return nil
	})
}

// Close frees g. It is safe twice, and on nil.
func (g *SparseGrad[T]) Close() error {
	g.list().Close()
	return nil
}

// addRows adds dy, the gradient of the rows that index names, to n's sparse gradient.
// An absent index stands for all the rows.
func (n *node) addRows(index, dy core.Array) {
	n.hasRows = true
	n.tape.do(backward, func(c *core.Call) {
		list := c.In("index", index)
		if !index.Present() {
			list = core.Constant(c, ids.Range(0, dy.Size(0)))
		}
		n.rows.Add(c, list, func(rows core.View) {
			pointwise.Copy(c, rows, c.In("dy", dy))
			n.tape.scale.divide(c, rows, rows)
		})
	})
}

// clearRows empties the sparse gradients of the watched tables.
func (t *Tape) clearRows() {
	for _, n := range t.sinks {
		if n.rows != nil {
			t.do(backward, func(c *core.Call) {
				c.Out("a gradient", *n.sink)
				n.rows.Clear(c)
			})
		}
	}
}
