package autograd

import (
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/spgemm"
)

// SpGEMM returns a·b on a new pattern, which the tape owns, as [spgemm.Mul] computes it.
func SpGEMM[T dense.Float](t *Tape, a, b *Sparse[T], options spgemm.Options) *Sparse[T] {
	const name = "autograd.SpGEMM"
	if !t.accepts(name, a, b) {
		return nil
	}
	p, err := spgemm.Pattern(t.h, a.Pattern(), b.Pattern(), options)
	if !t.check(name, err) {
		return nil
	}
	defer p.Close() // The result counts it.
	return maskedProduct(t, name, p, a, b)
}

// SpGEMMMasked returns a·b at the entries of p, as [spgemm.Masked] computes it.
func SpGEMMMasked[T dense.Float](t *Tape, p *csr.Pattern, a, b *Sparse[T]) *Sparse[T] {
	return maskedProduct(t, "autograd.SpGEMMMasked", p, a, b)
}

func maskedProduct[T dense.Float](t *Tape, name string, p *csr.Pattern, a, b *Sparse[T]) *Sparse[T] {
	heads := layout.Common(a.heads(), b.heads())
	c := applySparse(t, name, "_", p, heads, func(h *handle.Handle, c *csr.Matrix[T]) error {
		return spgemm.Masked(h, c, a.own(), b.own())
	}, a, b)
	// As dc·bᵀ this would go through a row of bᵀ for each entry of c, which is far more work.
	DeriveBroadcast(c.variable(), a.variable(), batched(heads, a.own().Entries()), func(h *handle.Handle, da, dc *dense.Tensor[T]) error {
		return spgemm.Masked(h, a.on(da).T(), b.own(), c.on(dc).T())
	}, b)
	DeriveBroadcast(c.variable(), b.variable(), batched(heads, b.own().Entries()), func(h *handle.Handle, db, dc *dense.Tensor[T]) error {
		return spgemm.Masked(h, b.on(db), a.own().T(), c.on(dc))
	}, a)
	return c
}
