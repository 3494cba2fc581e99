package sddmm

import (
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// Op is how [Edgewise] joins the vectors at the two ends of an entry.
type Op int

//cuda:shared
const (
	// Add is a[i] + b[j].
	Add Op = iota
	// Subtract is a[i] − b[j].
	Subtract
	// Multiply is a[i] ⊙ b[j].
	Multiply
)

// Edgewise sets row e of out to a[i] op b[j], where (i, j) is entry e of p. With
// p of m×n, a is [items…, m, k], b is [items…, n, k], and they broadcast to out,
// which is [items…, entries, k].
func Edgewise[T dense.Float](h *handle.Handle, out *dense.Tensor[T], op Op, p *csr.Pattern, a, b *dense.Tensor[T]) error {
	return core.Do((*core.Stream)(h), "sddmm.Edgewise", func(c *core.Call) error {
		e := ends{
			out: core.In(c, "out", out), op: op, p: sparse.InPattern(c, "p", (*sparse.Pattern)(p)),
			a: core.In(c, "a", a), b: core.In(c, "b", b),
		}
		switch e.check(c); {
		case c.Err() != nil || e.out.Len() == 0:
		case c.GPU() != nil:
			e.queueCUDA(c)
		default:
			e.queueCPU(c)
			e.p.ClearPadding(c, e.out, -2)
		}
		return nil
	})
}

// ends is a call of Edgewise. Once it is checked, every view has the axes of items.
type ends struct {
	items     sparse.Items
	p         sparse.Operand
	out, a, b core.View
	op        Op
}
