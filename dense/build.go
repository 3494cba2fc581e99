package dense

import (
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

// Resize makes a copy of x with length n along an axis, cut short or filled out
// with zeros. Its axes are in the same order in memory as those of x, so a
// column-major matrix stays one. The caller closes it.
func Resize[T Elem](h *handle.Handle, x *Tensor[T], axis, n int) (*Tensor[T], error) {
	var a core.Array
	err := core.Do((*core.Stream)(h), "dense.Resize", func(c *core.Call) error {
		x := core.In(c, "x", x)
		axis, shape := axisOf(c, x, axis), x.Dims()
		if c.Err() != nil {
			return nil
		}
		shape[axis] = n
		var dst core.View
		if a, dst = c.Alloc(x.Type, shape...); c.Err() != nil {
			return nil
		}
		a.Layout = layout.PackedLike(x.Layout, shape...)
		kept := min(n, x.Shape[axis])
		pointwise.Copy(c, dst.With(a.Narrow(axis, 0, kept)), x.With(x.Narrow(axis, 0, kept)))
		pointwise.Fill(c, dst.With(a.Narrow(axis, kept, n)), 0)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return wrap[T](a), nil
}

// FromDiagonal makes a row-major square matrix of each vector along the last
// axis of d, with zeros off the diagonal. The caller closes it.
func FromDiagonal[T Elem](h *handle.Handle, d *Tensor[T]) (*Tensor[T], error) {
	shape := d.Shape()
	if len(shape) > 0 {
		shape = append(shape, shape[len(shape)-1])
	}
	return create[T](h, "dense.FromDiagonal", shape, func(c *core.Call, dst core.View) {
		d := core.In(c, "d", d)
		if d.Rank == 0 {
			c.Fail(errs.Shape("d is a scalar, not a vector"))
			return
		}
		c.Clear(dst)
		pointwise.Copy(c, dst.With(diagonal(dst.Layout)), d)
	})
}
