package sddmm

import (
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// Mul computes s = a·b at the entries of s, whatever their values were.
func Mul[T dense.Float](h *handle.Handle, s *csr.Matrix[T], a, b *dense.Tensor[T]) error {
	return multiply(h, "sddmm.Mul", s, 1, a, b, 0)
}

// MulAdd computes s = alpha·a·b + beta·s at the entries of s. Their values are
// added, and never multiply the product: for that see [MulScaled].
func MulAdd[T dense.Float](h *handle.Handle, s *csr.Matrix[T], alpha float64, a, b *dense.Tensor[T], beta float64) error {
	return multiply(h, "sddmm.MulAdd", s, alpha, a, b, beta)
}

// MulScaled computes s = w ⊙ (a·b) at the entries of s. w is on the same
// pattern, and may be s itself.
func MulScaled[T dense.Float](h *handle.Handle, s, w *csr.Matrix[T], a, b *dense.Tensor[T]) error {
	return core.Do((*core.Stream)(h), "sddmm.MulScaled", func(c *core.Call) error {
		p := hold(c, s, 1, a, b, 0)
		if w := sparse.In(c, "w", w); c.Err() == nil {
			c.Fail(p.s.CheckSamePattern(w))
			p.scales = w.Values
		}
		p.queue(c)
		return nil
	})
}

func multiply[T dense.Float](h *handle.Handle, name string, s *csr.Matrix[T], alpha float64, a, b *dense.Tensor[T], beta float64) error {
	return core.Do((*core.Stream)(h), name, func(c *core.Call) error {
		hold(c, s, alpha, a, b, beta).queue(c)
		return nil
	})
}

// product is s = alpha·scales ⊙ (a·b) + beta·s. Once it is checked, every view has
// the axes of items, s has its values in row order, and b is transposed: an entry
// takes a row of a and a row of b.
type product struct {
	items        sparse.Items
	s            sparse.Operand
	scales, a, b core.View
	alpha, beta  float64
}

func (p product) width() int { return p.a.Size(-1) }

func (p product) queue(c *core.Call) {
	switch p.check(c); {
	case c.Err() != nil || p.s.Values.Len() == 0:
	case p.alpha == 0:
		pointwise.Scale(c, p.s.Values, p.beta, p.s.Values)
		p.s.ClearPadding(c, p.s.Values, -1)
	case c.GPU() != nil:
		p.queueCUDA(c)
	default:
		p.queueCPU(c)
		p.s.ClearPadding(c, p.s.Values, -1)
	}
}
