package dense_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
)

type ints = *dense.Tensor[int32]

func TestIntegerArithmetic(t *testing.T) {
	remainder := func(a, b int64) int64 { return (a%b + b) % b }
	gputest.Run(t, func(c *gputest.Case) {
		bs := append(whole(c, 20, 2, math.MaxInt32), math.MinInt32, -1<<24-1, -46_341, -7, -2, -1, 1, 2, 3, 46_340, 1<<24+1, math.MaxInt32-1, math.MaxInt32)
		as := append([]float64{0}, bs...)
		a, b := gputest.Input[int32](c, gputest.Stepped, as, len(as), 1), gputest.Input[int32](c, gputest.Contiguous, bs, len(bs))
		for _, op := range []struct {
			name string
			call func(h *handle.Handle, dst, a, b ints) error
			want func(a, b int64) int64
		}{
			{"Add", dense.Add[int32], func(a, b int64) int64 { return a + b }},
			{"Sub", dense.Sub[int32], func(a, b int64) int64 { return a - b }},
			{"Mul", dense.Mul[int32], func(a, b int64) int64 { return a * b }},
			{"Minimum", dense.Minimum[int32], func(a, b int64) int64 { return min(a, b) }},
			{"Maximum", dense.Maximum[int32], func(a, b int64) int64 { return max(a, b) }},
			{"FloorDiv", dense.FloorDiv, func(a, b int64) int64 { return (a - remainder(a, b)) / b }},
			{"Remainder", dense.Remainder, remainder},
		} {
			c.Run(op.name, func(c *gputest.Case) {
				want := make([]float64, len(as)*len(bs))
				for i := range want {
					want[i] = float64(min(max(op.want(int64(as[i/len(bs)]), int64(bs[i%len(bs)])), math.MinInt32), math.MaxInt32))
				}
				dst := gputest.Output[int32](c, gputest.Transposed, nil, len(as), len(bs))
				c.CallAndReplay(func(h *handle.Handle) error { return op.call(h, dst, a, b) })
				gputest.Equal(c, dst, want)
			})
		}
	})
}

func TestMinimumAndMaximumPassNaN(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		nan := math.NaN()
		a, b := gputest.Input[float32](c, gputest.Contiguous, []float64{1, nan, 3}, 3), gputest.Input[float32](c, gputest.Contiguous, []float64{2, 0, nan}, 3)
		dst := gputest.Output[float32](c, gputest.Contiguous, nil, 2, 3)
		c.Must(dense.Minimum(c.H, dst.Index(0, 0), a, b))
		c.Must(dense.Maximum(c.H, dst.Index(0, 1), a, b))
		gputest.Equal(c, dst, []float64{1, nan, nan, 2, nan, nan})
	})
}

func TestDivisionByZero(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, divide := range []func(h *handle.Handle, dst, a, b ints) error{dense.FloorDiv, dense.Remainder} {
			a, b := gputest.Input[int32](c, gputest.Contiguous, []float64{7, 7}, 2), gputest.Output[int32](c, gputest.Contiguous, []float64{6, 0}, 2)
			c.Must(divide(c.H, b, a, b))
			_, err := b.ToSlice(c.H)
			wantError(c, err, handle.ErrArgument, "division by zero")
			gputest.Equal(c, b, []float64{1, 0})
		}
	})
}

func TestArange(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, p := range [][3]int32{{0, 5, 1}, {1, 5, 0}, {5000, 1<<24 + 1, -3}, {3, math.MinInt32, math.MaxInt32}} {
			n, start, step := int(p[0]), p[1], p[2]
			dst, want := gputest.Output[int32](c, gputest.Stepped, nil, n), count(n)
			for i := range want {
				want[i] = float64(start) + want[i]*float64(step)
			}
			c.CallAndReplay(func(h *handle.Handle) error { return dense.Arange(h, dst, start, step) })
			gputest.Equal(c, dst, want)
		}
		dst := gputest.Output[int32](c, gputest.Contiguous, nil, 2)
		wantError(c, dense.Arange(c.H, dst, math.MaxInt32, 1), handle.ErrArgument, "is 2147483648, which is no int32")
		wantError(c, dense.Arange(c.H, dst.Reshape(1, 2), 0, 1), handle.ErrShape, "must be a vector")
	})
}

func TestBincount(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, p := range [][2]int{{0, 0}, {0, 3}, {5000, 7}, {5000, 4100}} {
			c.Run(fmt.Sprint(p), func(c *gputest.Case) {
				n, bins := p[0], p[1]
				values, want := append(whole(c, n, 0, bins), whole(c, n, bins-5, bins)...), make([]float64, bins)
				for _, id := range values {
					want[int(id)]++
				}
				ids, dst := gputest.Input[int32](c, gputest.Transposed, values, n, 2), gputest.Output[int32](c, gputest.Stepped, nil, bins)
				c.CallAndReplay(func(h *handle.Handle) error { return dense.Bincount(h, dst, ids) })
				gputest.Equal(c, dst, want)
			})
		}
		dst := gputest.Output[int32](c, gputest.Contiguous, nil, 2)
		for _, bad := range []float64{-1, 2} {
			c.Must(dense.Bincount(c.H, dst, gputest.Input[int32](c, gputest.Stepped, []float64{1, bad, 1}, 3)))
			_, err := dst.ToSlice(c.H)
			wantError(c, err, handle.ErrArgument, fmt.Sprint("dense.Bincount: ids holds ", bad))
			gputest.Equal(c, dst, []float64{0, 2})
		}
		wantError(c, dense.Bincount(c.H, dst, dst), handle.ErrArgument, "dst overlaps ids")
	})
}
