package spmm

import (
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// Mul computes y = a·x.
func Mul[T dense.Float](h *handle.Handle, y *dense.Tensor[T], a *csr.Matrix[T], x *dense.Tensor[T]) error {
	return multiply(h, "spmm.Mul", y, 1, a, x, 0, Options[T]{})
}

// MulAdd computes y = alpha·a·x + beta·y.
func MulAdd[T dense.Float](h *handle.Handle, y *dense.Tensor[T], alpha float64, a *csr.Matrix[T], x *dense.Tensor[T], beta float64) error {
	return multiply(h, "spmm.MulAdd", y, alpha, a, x, beta, Options[T]{})
}

func multiply[T dense.Float](h *handle.Handle, name string, y *dense.Tensor[T], alpha float64, a *csr.Matrix[T], x *dense.Tensor[T], beta float64, options Options[T]) error {
	return core.Do((*core.Stream)(h), name, func(c *core.Call) error {
		p := hold(c, "y", y, a, x, options)
		p.alpha, p.beta = alpha, beta
		c.Distinct(p.y, p.a.Values, p.x, p.edges)
		c.Distinct(p.winners)
		c.Accumulates(p.y, beta)
		p.check(c)
		if c.Err() == nil {
			p.queue(c)
		}
		return nil
	})
}

// product is y = alpha·reduce(messages) + beta·y. Once it is checked, every view
// has the axes of items, and the dense ones two more.
type product struct {
	items                sparse.Items
	a                    sparse.Operand
	y, x, edges, winners core.View
	alpha, beta          float64
	reduction            Reduction
	combine              Combine
}

func (p product) width() int { return p.y.Size(-1) }

// plain tells whether p is y = a·x and nothing more.
func (p product) plain() bool { return p.alpha == 1 && p.beta == 0 && p.reduction == Sum }

func (p product) queue(c *core.Call) {
	if p.edges.Present() || p.reduction.picks() {
		p.messages().Forward(c, p.y)
		return
	}
	p.a = p.a.Unnumbered(c)
	p.a.Values = p.items.Broadcast(p.a.Values, p.a.Entries)
	switch {
	case c.Err() != nil || p.y.Len() == 0:
	case p.alpha == 0 || min(p.a.Entries, p.a.Cols) == 0:
		pointwise.Scale(c, p.y, p.beta, p.y)
	case c.GPU() != nil:
		p.queueCUDA(c)
	default:
		p.queueCPU(c)
	}
}
