package autograd

import (
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/ops/indexing"
)

// Gather returns what index picks from x along an axis, as in [dense.Gather].
func Gather[T dense.Float](t *Tape, x *Var[T], axis int, index *dense.Tensor[int32]) *Var[T] {
	shape := picked(x.Shape(), axis, index)
	if len(index.Shape()) == len(shape) {
		shape = layout.Common(shape, index.Shape())
	}
	y := Apply(t, "autograd.Gather", shape, func(h *handle.Handle, y *dense.Tensor[T]) error {
		return dense.Gather(h, y, x.Value(), axis, index)
	}, x)
	if y != nil && x.n.rows != nil && (axis == 0 || axis == -2) && len(index.Shape()) == 1 {
		y.n.derive(x.n, func(dy share) { x.n.addRows(borrow(index), dy.Array) })
	} else {
		DeriveAdding(y, x, resized(shape, axis, x.Size(axis)), func(h *handle.Handle, dx, dy *dense.Tensor[T], beta float64) error {
			if err := dense.Scale(h, dx, beta, dx); err != nil {
				return err
			}
			return dense.ScatterAdd(h, dx, axis, index, dy)
		})
	}
	alsoReads(y, index)
	return y
}

// Scatter returns a copy of x into which [dense.Scatter] has written src. Where
// an index repeats, the winner takes the whole gradient.
func Scatter[T dense.Float](t *Tape, x *Var[T], axis int, index *dense.Tensor[int32], src *Var[T]) *Var[T] {
	y := Apply(t, "autograd.Scatter", x.Shape(), func(h *handle.Handle, y *dense.Tensor[T]) error {
		if err := dense.Copy(h, y, x.Value()); err != nil {
			return err
		}
		return dense.Scatter(h, y, axis, index, src.Value())
	}, x, src)
	Derive(y, x, func(h *handle.Handle, dx, dy *dense.Tensor[T]) error {
		zero, err := dense.Zeros[T](h)
		if err != nil {
			return err
		}
		defer zero.Close()
		if err := dense.Copy(h, dx, dy); err != nil {
			return err
		}
		return dense.Scatter(h, dx, axis, index, zero)
	})
	DeriveBroadcast(y, src, picked(x.Shape(), axis, index), func(_ *handle.Handle, dsrc, dy *dense.Tensor[T]) error {
		t.do(backward, func(c *core.Call) {
			axis := (axis + len(y.Shape())) % len(y.Shape())
			spread, _ := indexing.Spread(core.In(c, "index", index), dsrc.Shape(), axis)
			indexing.GatherWinners(c, c.Out("dx", core.Unwrap(dsrc)), core.In(c, "dy", dy), spread, axis)
		})
		return nil
	})
	alsoReads(y, index)
	return y
}

// ScatterAdd returns a copy of x to which [dense.ScatterAdd] has added src.
func ScatterAdd[T dense.Float](t *Tape, x *Var[T], axis int, index *dense.Tensor[int32], src *Var[T]) *Var[T] {
	y := Apply(t, "autograd.ScatterAdd", x.Shape(), func(h *handle.Handle, y *dense.Tensor[T]) error {
		if err := dense.Copy(h, y, x.Value()); err != nil {
			return err
		}
		return dense.ScatterAdd(h, y, axis, index, src.Value())
	}, x, src)
	deriveLinear(y, x, 1)
	DeriveBroadcast(y, src, picked(x.Shape(), axis, index), func(h *handle.Handle, dsrc, dy *dense.Tensor[T]) error {
		return dense.Gather(h, dsrc, dy, axis, index)
	})
	alsoReads(y, index)
	return y
}

// picked returns shape with the length that index has along an axis.
func picked(shape []int, axis int, index *dense.Tensor[int32]) []int {
	if lengths := index.Shape(); len(lengths) == len(shape) && axis >= -len(shape) && axis < len(shape) {
		return resized(shape, axis, lengths[(axis+len(shape))%len(shape)])
	}
	return resized(shape, axis, index.Len())
}
