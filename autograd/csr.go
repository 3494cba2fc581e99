package autograd

import (
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/layout"
)

// RowSoftmax returns the softmax over the entries of each row of s.
func RowSoftmax[T dense.Float](t *Tape, s *Sparse[T]) *Sparse[T] {
	p := applySparse(t, "autograd.RowSoftmax", "_", s.Pattern(), s.heads(), func(h *handle.Handle, p *csr.Matrix[T]) error {
		return csr.Softmax(h, p, s.Value())
	}, s)
	Derive(p.variable(), s.variable(), func(h *handle.Handle, ds, dp *dense.Tensor[T]) error {
		return csr.SoftmaxGrad(h, s.on(ds), p.Value(), s.on(dp))
	}, p)
	return p
}

// rowShape returns the shape of a number for each row and head of a.
func (a *Sparse[T]) rowShape() []int {
	rows, _ := a.Value().Dims()
	return batched(a.heads(), rows)
}

// RowSum returns the sum of each row of a, as [heads…, rows].
func RowSum[T dense.Float](t *Tape, a *Sparse[T]) *Var[T] {
	y := applyAlong(t, "autograd.RowSum", onRows(a.Pattern(), nil, "r,_=r"), a.rowShape(), func(h *handle.Handle, y *dense.Tensor[T]) error {
		return csr.RowSum(h, y, a.Value())
	}, a)
	Derive(y, a.variable(), func(h *handle.Handle, da, dy *dense.Tensor[T]) error {
		return csr.ScaleRows(h, a.on(da), a.on(nil), dy)
	})
	return y
}

// RowMax returns the maximum of each row of a, as [heads…, rows]. In a tie the
// lowest column takes the whole gradient.
func RowMax[T dense.Float](t *Tape, a *Sparse[T]) *Var[T] {
	const name = "autograd.RowMax"
	winners := Apply[int32](t, name, a.rowShape(), nil)
	defer winners.Close()
	y := applyAlong(t, name, onRows(a.Pattern(), nil, "r,_=r"), a.rowShape(), func(h *handle.Handle, y *dense.Tensor[T]) error {
		return csr.RowMax(h, y, winners.Value(), a.Value())
	}, a)
	Derive(y, a.variable(), func(h *handle.Handle, da, dy *dense.Tensor[T]) error {
		return csr.RowMaxGrad(h, a.on(da), winners.Value(), dy)
	}, winners)
	return y
}

// ScaleRows returns a with row i times v[i]. v is [heads…, rows].
func ScaleRows[T dense.Float](t *Tape, a *Sparse[T], v *Var[T]) *Sparse[T] {
	heads := layout.Common(a.heads(), leading(v.Shape(), 1))
	s := applySparse(t, "autograd.ScaleRows", "_", a.Pattern(), heads, func(h *handle.Handle, s *csr.Matrix[T]) error {
		return csr.ScaleRows(h, s, a.Value(), v.Value())
	}, a, v)
	y := s.variable()
	DeriveBroadcast(y, a.variable(), y.Shape(), func(h *handle.Handle, da, ds *dense.Tensor[T]) error {
		return csr.ScaleRows(h, a.on(da), a.on(ds), v.Value())
	}, v)
	DeriveBroadcast(y, v, s.rowShape(), func(h *handle.Handle, dv, ds *dense.Tensor[T]) error {
		if a.Value().Values() == nil {
			return csr.RowSum(h, dv, a.on(ds))
		}
		room := t.alloc(backward, y.n.value.Type, y.Shape())
		defer room.release()
		product := tensor[T](room.Array)
		if err := dense.Mul(h, product, ds, a.Value().Values()); err != nil {
			return err
		}
		return csr.RowSum(h, dv, a.on(product))
	}, a)
	return s
}

// ToDense returns a as [heads…, rows, cols], with zeros where it has no entry.
func ToDense[T dense.Float](t *Tape, a *Sparse[T]) *Var[T] {
	rows, cols := a.Value().Dims()
	y := applyAlong(t, "autograd.ToDense", onMatrix(a.Pattern(), "rc,_=rc"), batched(a.heads(), rows, cols), func(h *handle.Handle, y *dense.Tensor[T]) error {
		return csr.ToDense(h, y, a.Value())
	}, a)
	Derive(y, a.variable(), func(h *handle.Handle, da, dy *dense.Tensor[T]) error { return csr.Sample(h, a.on(da), dy) })
	return y
}

// Sample returns x, which is [heads…, rows, cols], at the entries of p.
func Sample[T dense.Float](t *Tape, p *csr.Pattern, x *Var[T]) *Sparse[T] {
	heads := leading(x.Shape(), 2)
	s := applySparse(t, "autograd.Sample", "__", p, heads, func(h *handle.Handle, s *csr.Matrix[T]) error {
		return csr.Sample(h, s, x.Value())
	}, x)
	rows, cols := p.Dims()
	DeriveBroadcast(s.variable(), x, batched(heads, rows, cols), func(h *handle.Handle, dx, ds *dense.Tensor[T]) error {
		return csr.ToDense(h, dx, s.on(ds))
	})
	return s
}

// FromDense returns the elements of the matrix x that are not zero. The others
// get no gradient.
func FromDense[T dense.Float](t *Tape, x *Var[T]) *Sparse[T] {
	return choose(t, "autograd.FromDense", x, csr.FromDense[T])
}

// TopK returns the k greatest elements of each row of the matrix x, but never
// −Inf, as [csr.TopK] selects them. The others get no gradient.
func TopK[T dense.Float](t *Tape, x *Var[T], k int) *Sparse[T] {
	return choose(t, "autograd.TopK", x, func(h *handle.Handle, x *dense.Tensor[T]) (*csr.Matrix[T], error) { return csr.TopK(h, x, k) })
}

// PaddedTopK is like [TopK], on the padded pattern of [csr.PaddedTopK], so it can be captured.
func PaddedTopK[T dense.Float](t *Tape, x *Var[T], k int) *Sparse[T] {
	return choose(t, "autograd.PaddedTopK", x, func(h *handle.Handle, x *dense.Tensor[T]) (*csr.Matrix[T], error) { return csr.PaddedTopK(h, x, k) })
}

// choose returns the elements of x that pick makes a matrix of.
func choose[T dense.Float](t *Tape, name string, x *Var[T], pick func(*handle.Handle, *dense.Tensor[T]) (*csr.Matrix[T], error)) *Sparse[T] {
	if losesZeros.along("RC=").of(t, name, x); t.Err() != nil {
		return nil
	}
	m, err := pick(t.h, x.Value())
	if !t.check(name, err) {
		return nil
	}
	defer m.Close()
	return Sample(t, m.Pattern(), x)
}
