package dense

import (
	"math"

	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/cumsum"
	"github.com/edgewise-go/edgewise/internal/ops/indexing"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

// FloorDiv sets dst = ⌊a/b⌋, element by element, as Python's // does. A 0 in b gives 0,
// and is reported as a bad index of [Gather] is.
func FloorDiv(h *handle.Handle, dst, a, b *Tensor[int32]) error {
	return divide(h, "dense.FloorDiv", "FloorDiv", dst, a, b)
}

// Remainder sets dst = a − b·⌊a/b⌋, which has the sign of b, as Python's % does. A 0 in b
// is as for [FloorDiv].
func Remainder(h *handle.Handle, dst, a, b *Tensor[int32]) error {
	return divide(h, "dense.Remainder", "Remainder", dst, a, b)
}

func divide(h *handle.Handle, name, function string, dst, a, b *Tensor[int32]) error {
	return write(h, name, dst, func(c *core.Call, dst core.View) {
		a, divisors := operand(c, dst, "a", a), core.In(c, "b", b)
		b := stretch(c, dst, divisors)
		if c.Err() != nil || dst.Len() == 0 {
			return
		}
		zeros := c.Scratch(num.Int32, divisors.Dims()...)
		pointwise.MapWith(c, "==", zeros, []core.View{divisors}, 0)
		indexing.Forbid(c, zeros, "division by zero")
		pointwise.Map(c, function, dst, a, b)
	})
}

// Arange sets the vector dst to start, start + step, start + 2·step, …, all of which must fit an int32.
func Arange(h *handle.Handle, dst *Tensor[int32], start, step int32) error {
	return write(h, "dense.Arange", dst, func(c *core.Call, dst core.View) {
		switch last := float64(start) + float64(step)*float64(dst.Len()-1); {
		case dst.Rank != 1:
			c.Fail(errs.Shape("dst is %v, and must be a vector", dst.Layout))
		case dst.Len() == 0:
		case last < math.MinInt32 || last > math.MaxInt32:
			c.Fail(errs.Argument("the last of %d numbers from %d in steps of %d is %.0f, which is no int32", dst.Len(), start, step, last))
		default:
			pointwise.Fill(c, dst, float64(step))
			pointwise.Fill(c, dst.With(dst.Narrow(0, 0, 1)), float64(start))
			cumsum.Run(c, dst, dst, 0, false)
		}
	})
}

// Bincount sets dst[i] to how many elements of ids are i. dst is a vector, and ids has any
// shape with fewer than 2³¹ elements. They must not overlap. An id that is negative or too
// large is not counted, and is reported as for [Gather].
func Bincount(h *handle.Handle, dst, ids *Tensor[int32]) error {
	return write(h, "dense.Bincount", dst, func(c *core.Call, dst core.View) {
		ids := core.In(c, "ids", ids)
		if dst.Rank != 1 {
			c.Fail(errs.Shape("dst is %v, and must be a vector", dst.Layout))
		}
		if ids.Len() > math.MaxInt32 {
			c.Fail(errs.Shape("ids has %d elements, and the limit is %d", ids.Len(), math.MaxInt32))
		}
		if c.Distinct(dst, ids); c.Err() == nil {
			indexing.Count(c, dst, ids)
		}
	})
}
