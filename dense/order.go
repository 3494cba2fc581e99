package dense

import (
	"math"

	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/ops/order"
)

// TopK sets values to the k largest elements of x along an axis, the largest first, and
// indices to where they are. Both have x's shape with k along that axis, and k is at most
// x's length there. values may be nil. None of the three overlap.
//
// A NaN is larger than any number, and in a tie the lowest index comes first. −Inf is
// never selected: where a line has fewer than k other elements, its last indices are −1
// and their values −Inf. To [Gather] and [Bincount] such an index is an error.
func TopK[T Elem](h *handle.Handle, values *Tensor[T], indices *Tensor[int32], x *Tensor[T], axis int) error {
	return core.Do((*core.Stream)(h), "dense.TopK", func(c *core.Call) error {
		values, indices, x := core.Optional(c, "values", values), core.In(c, "indices", indices), core.In(c, "x", x)
		axis := sortedAxis(c, x, axis)
		if c.Distinct(indices, x); c.Err() != nil {
			return nil
		}
		if indices.Rank != x.Rank || indices.Size(axis) > x.Size(axis) || !indices.Drop(axis).SameShape(x.Drop(axis)) {
			return errs.Shape("indices is %v and x is %v, which may only be longer, along axis %d", indices.Layout, x.Layout, axis)
		}
		if values.Present() {
			if !values.SameShape(indices.Layout) {
				return errs.Shape("values is %v, indices is %v", values.Layout, indices.Layout)
			}
			c.Distinct(values, indices, x)
			values = alongLast(values, axis)
		}
		order.TopK(c, values, alongLast(indices, axis), alongLast(x, axis))
		return nil
	})
}

// Direction is that of a sort.
type Direction int

// The directions.
const (
	Ascending Direction = iota
	Descending
)

// ArgSort sets dst to the indices that sort x along an axis, so that [Gather] by them gives
// the sorted elements. It is stable in both directions: equal elements keep their order.
// A NaN is larger than any number, and −0 equals 0. dst has x's shape, and must not overlap it.
func ArgSort[T Elem](h *handle.Handle, dst *Tensor[int32], x *Tensor[T], axis int, direction Direction) error {
	return write(h, "dense.ArgSort", dst, func(c *core.Call, dst core.View) {
		x := core.In(c, "x", x)
		axis := sortedAxis(c, x, axis)
		if !dst.SameShape(x.Layout) {
			c.Fail(errs.Shape("dst is %v, x is %v", dst.Layout, x.Layout))
		}
		if direction != Ascending && direction != Descending {
			c.Fail(errs.Argument("there is no direction %d", direction))
		}
		if c.Distinct(dst, x); c.Err() == nil {
			order.ArgSort(c, alongLast(dst, axis), alongLast(x, axis), direction == Descending)
		}
	})
}

// sortedAxis is axisOf for an axis whose indices must fit an int32.
func sortedAxis(c *core.Call, x core.View, axis int) int {
	if axis = axisOf(c, x, axis); x.Shape[axis] > math.MaxInt32 {
		c.Fail(errs.Shape("x is %v, and axis %d may have at most %d elements", x.Layout, axis, math.MaxInt32))
	}
	return axis
}

func alongLast(v core.View, axis int) core.View { return v.With(v.Swap(axis, -1)) }
