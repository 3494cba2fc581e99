package dense

import (
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/reduce"
)

// Sum sets dst to the sums of x along the given axes, or along all if none is
// given. dst has x's shape without those axes, or with 1 in their place, and
// must not overlap x. An empty sum is 0.
func Sum[T Float](h *handle.Handle, dst, x *Tensor[T], axes ...int) error {
	return write(h, "dense.Sum", dst, func(c *core.Call, dst core.View) {
		x := core.In(c, "x", x)
		reduce.Sum(c, reduced(c, dst, x, axes), x)
	})
}

// ArgMax sets dst to the index of the largest element of x along an axis, which
// must not be empty. A NaN is larger than any number, and in a tie the lowest
// index wins. dst has x's shape without that axis, or with 1 in its place.
func ArgMax[T Float](h *handle.Handle, dst *Tensor[int32], x *Tensor[T], axis int) error {
	return write(h, "dense.ArgMax", dst, func(c *core.Call, dst core.View) {
		x := core.In(c, "x", x)
		if dst = reduced(c, dst, x, []int{axis}); c.Err() != nil {
			return
		}
		if n := x.Size(axis); n < 1 || n > math.MaxInt32 {
			c.Fail(errs.Shape("x is %v, and axis %d must have from 1 to %d elements", x.Layout, axis, math.MaxInt32))
		}
		reduce.ArgMax(c, dst, x)
	})
}

// reduced checks dst as the result of folding axes of x, and returns it with 1
// in their place.
func reduced(c *core.Call, dst, x core.View, axes []int) core.View {
	var folded [core.MaxRank]bool
	for _, axis := range axes {
		at, err := findAxis(x.Layout, axis)
		if c.Fail(errs.In("x", err)); folded[at] {
			c.Fail(errs.Argument("the axes %v name axis %d twice", axes, at))
		}
		folded[at] = true
	}
	var with, without []int
	for axis, n := range x.Dims() {
		if folded[axis] || len(axes) == 0 {
			n = 1
		} else {
			without = append(without, n)
		}
		with = append(with, n)
	}
	if !slices.Equal(dst.Dims(), with) && !slices.Equal(dst.Dims(), without) {
		c.Fail(errs.Shape("dst is %v, and x, %v, reduces to %s", dst.Layout, x.Layout, core.FormatShape(without)))
	}
	if c.Distinct(dst, x); c.Err() == nil {
		dst.Layout, _ = dst.Reshape(with...) // Axes of length 1 fit any strides.
	}
	return dst
}
