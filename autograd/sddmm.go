package autograd

import (
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/sddmm"
	"github.com/edgewise-go/edgewise/spmm"
)

// SDDMM returns a·b at the entries of p, as [sddmm.Mul] computes it.
func SDDMM[T dense.Float](t *Tape, p *csr.Pattern, a, b *Var[T]) *Sparse[T] {
	heads := layout.Common(leading(a.Shape(), 2), leading(b.Shape(), 2))
	s := applySparse(t, "autograd.SDDMM", "__", p, heads, func(h *handle.Handle, s *csr.Matrix[T]) error {
		return sddmm.Mul(h, s, a.Value(), b.Value())
	}, a, b)
	deriveSampled(s.variable(), s, a, b)
	return s
}

// SDDMMScaled returns w ⊙ (a·b), as [sddmm.MulScaled] computes it.
func SDDMMScaled[T dense.Float](t *Tape, w *Sparse[T], a, b *Var[T]) *Sparse[T] {
	const name = "autograd.SDDMMScaled"
	if !t.accepts(name, w, a, b) {
		return nil
	}
	if w.Value().Values() == nil {
		return SDDMM(t, w.Pattern(), a, b)
	}
	heads := layout.Common(w.heads(), leading(a.Shape(), 2), leading(b.Shape(), 2))
	shape := batched(heads, w.Value().Entries())
	// The plain product is never stored. It is on the tape for its gradient, which
	// those of a and b share.
	product := &Var[T]{n: t.newNode(name, share{Array: core.Array{Layout: layout.RowMajor(shape...), Type: num.TypeOf[T]()}})}
	s := applySparse(t, name, "_,__", w.Pattern(), heads, func(h *handle.Handle, s *csr.Matrix[T]) error {
		return sddmm.MulScaled(h, s, w.Value(), a.Value(), b.Value())
	}, w, a, b)
	deriveSampled(product, w, a, b)
	Derive(s.variable(), product, func(h *handle.Handle, dProduct, ds *dense.Tensor[T]) error {
		return dense.Mul(h, dProduct, ds, w.variable().Value())
	}, w)
	s.variable().node().shrinksByData(product.n)
	DeriveBroadcast(s.variable(), w.variable(), shape, func(h *handle.Handle, dw, ds *dense.Tensor[T]) error {
		return sddmm.MulScaled(h, w.on(dw), w.on(ds), a.Value(), b.Value())
	}, a, b)
	return s
}

// deriveSampled gives its gradients to y, the values of a·b on the pattern of s.
func deriveSampled[T dense.Float](y *Var[T], s *Sparse[T], a, b *Var[T]) {
	heads := leading(y.Shape(), 1)
	DeriveAdding(y, a, batched(heads, a.Size(-2), a.Size(-1)), func(h *handle.Handle, da, dy *dense.Tensor[T], beta float64) error {
		return spmm.MulAdd(h, da, 1, s.on(dy), b.Value().T(), beta)
	}, b)
	DeriveAdding(y, b, batched(heads, b.Size(-2), b.Size(-1)), func(h *handle.Handle, db, dy *dense.Tensor[T], beta float64) error {
		return spmm.MulAdd(h, db.T(), 1, s.on(dy).T(), a.Value(), beta)
	}, a)
}

// Edgewise returns, for each entry (i, j) of p, row i of a joined with row j of b,
// as [sddmm.Edgewise] computes it.
func Edgewise[T dense.Float](t *Tape, op sddmm.Op, p *csr.Pattern, a, b *Var[T]) *Var[T] {
	const name = "autograd.Edgewise"
	if p.Padded() && p.Entries() == 1 {
		t.check(name, errs.Shape("p is padded with a capacity of 1, and an axis of length 1 cannot be padded: give it room for 2 entries"))
	}
	batch, width := layout.Common(leading(a.Shape(), 2), leading(b.Shape(), 2)), a.Size(-1)
	padding := onEntries(p, "e,_W=eW").of(t, name, a, b)
	y := padEntries(padding, Apply(t, name, batched(batch, p.Entries(), width), func(h *handle.Handle, y *dense.Tensor[T]) error {
		return sddmm.Edgewise(h, y, op, p, a.Value(), b.Value())
	}), 1)

	// The gradient of x sums, along the rows of ones, dy times the derivative at
	// the other end.
	derive := func(x *Var[T], ones *Sparse[T], other *Var[T], sign float64) {
		if !wanted(x) {
			return
		}
		rows, cols := ones.Value().Dims()
		if op != sddmm.Multiply {
			other = Full[T](t, sign, width)
			defer other.Close()
		}
		DeriveBroadcast(y, x, batched(batch, rows, width), func(h *handle.Handle, dx, dy *dense.Tensor[T]) error {
			derivative := other.Value().Broadcast(batched(batch, cols, width)...)
			return spmm.Reduce(h, dx, ones.Value(), derivative, spmm.Options[T]{Edges: dy, Combine: spmm.Multiply})
		}, other)
	}
	ones, sign := newSparse[T](t, name, p, nil), 1.0
	if op == sddmm.Subtract {
		sign = -1
	}
	derive(a, ones, b, 1)
	derive(b, ones.T(), a, sign)
	return y
}
