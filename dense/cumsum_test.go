package dense_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
)

func runningSums(values []float64, shape []int, axis int) []float64 {
	sums, step := slices.Clone(values), size(shape[axis+1:])
	for i := range sums {
		if i/step%shape[axis] > 0 {
			sums[i] += sums[i-step]
		}
	}
	return sums
}

func TestCumSum(t *testing.T) {
	runElems(t, cumSum[float32], cumSum[float64], cumSum[half.Float16], cumSum[half.BFloat16], cumSum[int32])
}

// The terms are whole, so each sum is exact until it is rounded to T.
func cumSum[T dense.Elem](c *gputest.Case) {
	check := func(form gputest.Layout, axis int, shape ...int) {
		c.Run(fmt.Sprint(form, shape, " axis ", axis), func(c *gputest.Case) {
			values := whole(c, size(shape), -3, 5)
			x, dst := gputest.Input[T](c, form, values, shape...), gputest.Output[T](c, form, nil, shape...)
			inPlace := gputest.Output[T](c, form, values, shape...)
			c.CallAndReplay(func(h *handle.Handle) error { return dense.CumSum(h, dst, x, axis) })
			c.Must(dense.CumSum(c.H, inPlace, inPlace, axis-len(shape)))
			want := runningSums(values, shape, axis)
			gputest.Equal(c, dst, want)
			gputest.Equal(c, inPlace, want)
		})
	}
	for _, shape := range [][]int{{0, 3}, {3, 0}, {300, 1}, {300, 7}, {70, 17}, {19, 256}, {5, 513}, {3, 4096}, {3, 4097}, {1, 33*4096 + 1}} {
		check(gputest.Misaligned, 1, shape...)
	}
	check(gputest.Padded, 1, 2, 3, 1<<13)
	for _, form := range gputest.Layouts() {
		for axis := range 3 {
			check(form, axis, 3, 4, 5)
		}
	}
}

func TestCumSumRounding(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		const n = 100_000
		values := c.Random(n)
		for i := range values {
			values[i] = float64(float32(values[i] + 1))
		}
		x, dst := gputest.Input[float32](c, gputest.Contiguous, values, n), gputest.Output[float32](c, gputest.Contiguous, nil, n)
		c.CallAndReplay(func(h *handle.Handle) error { return dense.CumSum(h, dst, x, 0) })
		gputest.Expect(c, dst, gputest.Want{Values: runningSums(values, []int{n}, 0), Terms: 16})
	})
}

func TestCumSumAtItsEdges(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		const most = math.MaxInt32
		ints := gputest.Output[int32](c, gputest.Contiguous, []float64{most - 1, 1, -5, -most, 10 - most, -6}, 6)
		c.Call(func(h *handle.Handle) error { return dense.CumSum(h, ints, ints, 0) })
		gputest.Equal(c, ints, []float64{most - 1, most, most - 5, -5, 5 - most, -most - 1})

		// Nothing that is not finite reaches an earlier sum, or another row.
		shape, values := []int{2, 9000}, whole(c, 18_000, 0, 3)
		values[4500], values[8200] = math.Inf(1), math.NaN()
		x := gputest.Output[float32](c, gputest.Contiguous, values, shape...)
		c.Call(func(h *handle.Handle) error { return dense.CumSum(h, x, x, 1) })
		gputest.Equal(c, x, runningSums(values, shape, 1))

		wantError(c, dense.CumSum(c.H, x, x, 2), handle.ErrShape, "no axis 2")
		wantError(c, dense.CumSum(c.H, x, x.T(), 0), handle.ErrShape, "does not broadcast")
	})
}
