package autograd

import (
	"strings"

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
	y := applyAlong(t, "autograd.Gather", indexed(x.Shape(), axis, index, "i", "_~=i~"), shape, func(h *handle.Handle, y *dense.Tensor[T]) error {
		return dense.Gather(h, y, x.Value(), axis, index)
	}, x)
	if y != nil && x.n.rows != nil && (axis == 0 || axis == -2) && len(index.Shape()) == 1 {
		rows := trueIDs(t, index)
		y.n.derive(x.n, func(dy share) { x.n.addRows(borrow(rows), dy.Array) })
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
	y := applyAlong(t, "autograd.Scatter", indexed(x.Shape(), axis, index, "I", "n~,I~=n~"), x.Shape(), func(h *handle.Handle, y *dense.Tensor[T]) error {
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
	const name = "autograd.ScatterAdd"
	fromLast, n := -1-len(after(x.Shape(), axis)), offTape(index).count(0)
	if len(index.Shape()) > 1 {
		n = offTape(index).count(fromLast)
	}
	if n != nil && t.accepts(name, x, src) && src.n.count(fromLast) == nil {
		src = src.Broadcast(picked(x.Shape(), axis, index)...).paddedAlong(name, fromLast, n)
		defer src.Close()
	}
	last := "n~,i~=n~"
	if !core.ArrayOf(index).IsPadded() {
		last = "n~,_~=n~"
	}
	y := applyAlong(t, name, indexed(x.Shape(), axis, index, "i", last), x.Shape(), func(h *handle.Handle, y *dense.Tensor[T]) error {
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

// indexed returns the axes of an operation on an axis of a shape. The index has the letter along
// that axis. In the other names ~ stands for the axes that follow it.
func indexed(shape []int, axis int, index *dense.Tensor[int32], letter, names string) axes {
	rest := after(shape, axis)
	if len(index.Shape()) > 1 {
		letter += rest
	}
	return axes{letter + "," + strings.ReplaceAll(names, "~", rest), losesZeros, offTape(index)}
}

// trueIDs returns a vector of ids with the first in place of any padding, whose zeros would
// give row 0 of a table a gradient, and with that an optimiser's step.
func trueIDs(t *Tape, ids *dense.Tensor[int32]) *dense.Tensor[int32] {
	const name = "autograd.Gather"
	n := offTape(ids).count(0)
	if n == nil {
		return ids
	}
	isTrue := Full[int32](t, 1).Broadcast(ids.Len()).paddedAlong(name, 0, n)
	y := Apply(t, name, ids.Shape(), func(h *handle.Handle, y *dense.Tensor[int32]) error {
		return dense.Select(h, y, isTrue.Value(), ids, ids.Index(0, 0))
	})
	y.Keep()
	return y.Value()
}
