package autograd

import (
	"slices"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/ops/columns"
)

// MulColumns returns a·m, for a small, square, row-major m.
func MulColumns[T dense.Float](t *Tape, a *Var[T], m []float64) *Var[T] {
	y := unary(t, "autograd.MulColumns", shiftsZeros.along("K=K"), func(h *handle.Handle, y, a *dense.Tensor[T]) error {
		if err := dense.Copy(h, y, a); err != nil {
			return err
		}
		return dense.MulColumns(h, y, m)
	}, a)
	if y == nil {
		return nil
	}
	k, transposed := a.Size(-1), make([]float64, len(m))
	for i, v := range m {
		transposed[i%k*k+i/k] = v
	}
	deriveCall(y, a, func(c *core.Call, da, dy core.View) { columns.Mix(c, da, 1, dy, transposed, 0) })
	return y
}

// CombineColumns returns a·x, with one number in x for each column of a.
func CombineColumns[T dense.Float](t *Tape, a *Var[T], x []float64) *Var[T] {
	x = slices.Clone(x)
	y := applyAlong(t, "autograd.CombineColumns", losesZeros.along("K="), leading(a.Shape(), 1), func(h *handle.Handle, y *dense.Tensor[T]) error {
		return dense.CombineColumns(h, y, 1, a.Value(), x, 0)
	}, a)
	deriveCall(y, a, func(c *core.Call, da, dy core.View) { columns.Mix(c, da, 1, dy.With(dy.Insert(dy.Rank)), x, 0) })
	return y
}

// UpdateDifferences returns a copy of a that [dense.UpdateDifferences] has updated.
func UpdateDifferences[T dense.Float](t *Tape, a, d *Var[T], q int) *Var[T] {
	y := applyAlong(t, "autograd.UpdateDifferences", losesZeros.along("K,=K"), a.Shape(), func(h *handle.Handle, y *dense.Tensor[T]) error {
		if err := dense.Copy(h, y, a.Value()); err != nil {
			return err
		}
		return dense.UpdateDifferences(h, y, d.Value(), q)
	}, a, d)
	Derive(y, a, func(h *handle.Handle, da, dy *dense.Tensor[T]) error {
		// Column j up to q went into the columns up to j, and column q+1 into q+2.
		err := dense.Copy(h, da, dy)
		for j := 1; j <= q && err == nil; j++ {
			err = dense.Add(h, da.Index(-1, j), da.Index(-1, j), da.Index(-1, j-1))
		}
		if err != nil {
			return err
		}
		if err := dense.Scale(h, da.Index(-1, q+1), -1, dy.Index(-1, q+2)); err != nil {
			return err
		}
		return dense.Fill(h, da.Index(-1, q+2), 0)
	})
	DeriveBroadcast(y, d, leading(a.Shape(), 1), func(h *handle.Handle, dd, dy *dense.Tensor[T]) error {
		return dense.Sum(h, dd, dy.Slice(-1, 0, q+3), -1)
	})
	return y
}

// Resize returns x with length n along an axis, cut short or filled out with zeros.
func Resize[T dense.Float](t *Tape, x *Var[T], axis, n int) *Var[T] {
	kept, rest := min(n, x.Size(axis)), after(x.Shape(), axis)
	resize := func(h *handle.Handle, dst, src *dense.Tensor[T]) error {
		if err := dense.Fill(h, dst, 0); err != nil {
			return err
		}
		return dense.Copy(h, dst.Slice(axis, 0, kept), src.Slice(axis, 0, kept))
	}
	y := applyAlong(t, "autograd.Resize", keepsZeros.along("N"+rest+"=N"+rest), resized(x.Shape(), axis, n), func(h *handle.Handle, y *dense.Tensor[T]) error {
		return resize(h, y, x.Value())
	}, x)
	Derive(y, x, resize)
	return y
}

// FromDiagonal returns a square matrix for each vector along the last axis of d,
// with zeros off the diagonal.
func FromDiagonal[T dense.Float](t *Tape, d *Var[T]) *Var[T] {
	y := applyAlong(t, "autograd.FromDiagonal", keepsZeros.along("n=nn"), batched(d.Shape(), d.Size(-1)), func(h *handle.Handle, y *dense.Tensor[T]) error {
		if err := dense.Fill(h, y, 0); err != nil {
			return err
		}
		return dense.Copy(h, y.Diagonal(), d.Value())
	}, d)
	Derive(y, d, func(h *handle.Handle, dd, dy *dense.Tensor[T]) error { return dense.Copy(h, dd, dy.Diagonal()) })
	return y
}
