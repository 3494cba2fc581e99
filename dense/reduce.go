package dense

import (
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/ops/cumsum"
	"github.com/edgewise-go/edgewise/internal/ops/reduce"
)

// Sum sets dst to the sums of x along the given axes, or along all if none is
// given. dst has x's shape without those axes, or with 1 in their place, and
// must not overlap x. An empty sum is 0.
func Sum[T Elem](h *handle.Handle, dst, x *Tensor[T], axes ...int) error {
	return write(h, "dense.Sum", dst, func(c *core.Call, dst core.View) {
		x := core.In(c, "x", x)
		reduce.Sum(c, reduced(c, dst, x, axes), x)
	})
}

// Mean is like [Sum], but divides each sum by the number of its terms before it
// is rounded to T. The mean of no terms is 0.
func Mean[T Float](h *handle.Handle, dst, x *Tensor[T], axes ...int) error {
	return write(h, "dense.Mean", dst, func(c *core.Call, dst core.View) {
		x := core.In(c, "x", x)
		reduce.Mean(c, reduced(c, dst, x, axes), x)
	})
}

// Max is like [Sum], but takes the largest element. A NaN is larger than any
// number, and the largest of no elements is 0.
func Max[T Elem](h *handle.Handle, dst, x *Tensor[T], axes ...int) error {
	return write(h, "dense.Max", dst, func(c *core.Call, dst core.View) {
		x := core.In(c, "x", x)
		reduce.Max(c, reduced(c, dst, x, axes), x)
	})
}

// CumSum sets dst to the running sums of x along an axis of dst: each is the sum of the
// elements up to and including its own. As in an element-wise call, x broadcasts to dst and
// may be dst. Half precision accumulates in float32 or wider, and each sum is rounded once.
func CumSum[T Elem](h *handle.Handle, dst, x *Tensor[T], axis int) error {
	return write(h, "dense.CumSum", dst, func(c *core.Call, dst core.View) {
		cumsum.Run(c, dst, operand(c, dst, "x", x), axisOf(c, dst, axis), false)
	})
}

// Softmax sets dst = exp(x) / Σ exp(x), with the sums along an axis of dst. Each
// line subtracts its own maximum first, and one that is all −Inf gives zeros.
// As in an element-wise call, x broadcasts to dst and may be dst.
func Softmax[T Float](h *handle.Handle, dst, x *Tensor[T], axis int) error {
	return write(h, "dense.Softmax", dst, func(c *core.Call, dst core.View) {
		reduce.Softmax(c, dst, operand(c, dst, "x", x), axisOf(c, dst, axis))
	})
}

// LogSoftmax is like [Softmax], but sets dst = x − log Σ exp(x). An element that is −Inf
// stays so, even in a line of nothing else.
func LogSoftmax[T Float](h *handle.Handle, dst, x *Tensor[T], axis int) error {
	return write(h, "dense.LogSoftmax", dst, func(c *core.Call, dst core.View) {
		reduce.LogSoftmax(c, dst, operand(c, dst, "x", x), axisOf(c, dst, axis))
	})
}

// ArgMax sets dst to the index of the largest element of x along an axis, which
// must not be empty. A NaN is larger than any number, and in a tie the lowest
// index wins. dst has x's shape without that axis, or with 1 in its place.
func ArgMax[T Elem](h *handle.Handle, dst *Tensor[int32], x *Tensor[T], axis int) error {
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

// axisOf is findAxis for an operand. If there is no such axis, c fails.
func axisOf(c *core.Call, v core.View, axis int) int {
	at, err := findAxis(v.Layout, axis)
	c.Fail(errs.In(v.Name, err))
	return at
}

// reduced checks dst as the result of folding axes of x, and returns it with 1
// in their place.
func reduced(c *core.Call, dst, x core.View, axes []int) core.View {
	var folded [layout.MaxRank]bool
	for _, axis := range axes {
		at := axisOf(c, x, axis)
		if folded[at] {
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
		c.Fail(errs.Shape("dst is %v, and x, %v, reduces to %s", dst.Layout, x.Layout, layout.FormatShape(without)))
	}
	c.Distinct(dst, x)
	if c.Err() == nil {
		dst.Layout, _ = dst.Reshape(with...) // Axes of length 1 fit any strides.
	}
	return dst
}
