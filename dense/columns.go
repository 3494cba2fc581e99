package dense

import (
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/ops/columns"
)

// MulColumns sets dst = dst·m in place, for each matrix of dst. With k columns
// in dst, m is k×k and row-major. To change only the first columns of a matrix,
// pass a [Tensor.Slice] of it.
//
// It is meant for a small m: up to 8×8 it is one launch, with no copy. A
// recording keeps the m that it was captured with.
func MulColumns[T Float](h *handle.Handle, dst *Tensor[T], m []float64) error {
	return write(h, "dense.MulColumns", dst, func(c *core.Call, dst core.View) {
		k := dst.Shape[axisOf(c, dst, -1)]
		if k > len(m) || len(m) != k*k {
			c.Fail(errs.Shape("dst is %v, and m has %d elements, not %dx%d", dst.Layout, len(m), k, k))
		}
		c.Reworks(dst)
		columns.Mix(c, dst, 1, dst, m, 0)
	})
}

// CombineColumns sets dst = alpha·a·x + beta·dst, with one number in x for each
// column of a. Without its last axis a broadcasts to dst, and it must not overlap
// dst, which may be another column of the same matrix. With alpha 0 it never reads
// a, and with beta 0 never dst.
//
// It is meant for a short x: up to 64 numbers it is one launch, with no copy. A
// recording keeps the x that it was captured with.
func CombineColumns[T Float](h *handle.Handle, dst *Tensor[T], alpha float64, a *Tensor[T], x []float64, beta float64) error {
	return write(h, "dense.CombineColumns", dst, func(c *core.Call, dst core.View) {
		a, shape := core.In(c, "a", a), append(dst.Dims(), len(x))
		if k := a.Shape[axisOf(c, a, -1)]; k != len(x) {
			c.Fail(errs.Shape("a is %v, and x has %d elements", a.Layout, len(x)))
		}
		c.Fail(layout.CheckShape(shape))
		c.Accumulates(dst, beta)
		c.Distinct(dst, a)
		if c.Err() == nil {
			columns.Mix(c, dst.With(dst.Insert(dst.Rank)), alpha, stretched(c, a, shape), x, beta)
		}
	})
}

// UpdateDifferences does a multistep integrator's backward-difference update of
// order q on the columns of dst, in one launch:
//
//	column q+2 = d − column q+1
//	column q+1 = d
//	column j  += column j+1, for j from q down to 0
//
// Later columns stay as they are. d broadcasts to a column, and must not overlap
// those that change. The running sum is not rounded to T between columns.
func UpdateDifferences[T Float](h *handle.Handle, dst, d *Tensor[T], q int) error {
	return write(h, "dense.UpdateDifferences", dst, func(c *core.Call, dst core.View) {
		d := core.In(c, "d", d)
		if q < 0 {
			c.Fail(errs.Argument("the order is %d", q))
		} else if q > dst.Shape[axisOf(c, dst, -1)]-3 {
			c.Fail(errs.Shape("dst is %v, and order %d needs 3 columns more than that", dst.Layout, q))
		}
		if c.Err() != nil {
			return
		}
		dst.Layout = dst.Narrow(-1, 0, q+3)
		c.Distinct(dst, d)
		c.Reworks(dst)
		columns.UpdateDifferences(c, dst, stretched(c, d, dst.Leading(1).Dims()))
	})
}
