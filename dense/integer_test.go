package dense_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
)

type ints = *dense.Tensor[int32]

func TestIntegerArithmetic(t *testing.T) {
	remainder := func(a, b int64) int64 { return (a%b + b) % b }
	gputest.Run(t, func(c *gputest.Case) {
		rights := append(whole(c, 20, 2, math.MaxInt32), math.MinInt32, -1<<24-1, -46_341, -7, -2, -1, 1, 2, 3, 46_340, 1<<24+1, math.MaxInt32-1, math.MaxInt32)
		lefts := append([]float64{0}, rights...)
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
				want := make([]float64, len(lefts)*len(rights))
				as, bs := slices.Clone(want), slices.Clone(want)
				for i := range want {
					x, y := lefts[i/len(rights)], rights[i%len(rights)]
					if result := op.want(int64(x), int64(y)); result != int64(int32(result)) {
						x, y = 0, 1
					}
					as[i], bs[i], want[i] = x, y, float64(op.want(int64(x), int64(y)))
				}
				a, b := gputest.Input[int32](c, gputest.Stepped, as, len(lefts), len(rights)), gputest.Input[int32](c, gputest.Contiguous, bs, len(lefts), len(rights))
				dst := gputest.Output[int32](c, gputest.Transposed, nil, len(lefts), len(rights))
				c.CallAndReplay(func(h *handle.Handle) error { return op.call(h, dst, a, b) })
				gputest.Equal(c, dst, want)
			})
		}
	})
}

func TestIntegerOverflowIsReported(t *testing.T) {
	const most, least = math.MaxInt32, math.MinInt32
	type call = func(h *handle.Handle, dst, a, b ints) error
	// The operands fill matrices of two rows.
	cases := []struct {
		name       string
		fits, over [2]float64
		call       call
	}{
		{"Add", [2]float64{most - 1, 1}, [2]float64{most, 1}, dense.Add[int32]},
		{"Sub", [2]float64{least + 1, 1}, [2]float64{least, 1}, dense.Sub[int32]},
		{"Mul", [2]float64{-1 << 16, 1 << 15}, [2]float64{1 << 16, 1 << 15}, dense.Mul[int32]},
		{"FloorDiv", [2]float64{least, 1}, [2]float64{least, -1}, dense.FloorDiv},
		{"Abs", [2]float64{least + 1, 0}, [2]float64{least, 0}, func(h *handle.Handle, dst, a, _ ints) error { return dense.Abs(h, dst, a) }},
		{"Sum", [2]float64{least / 2, 0}, [2]float64{-least / 2, 0}, func(h *handle.Handle, dst, a, _ ints) error { return dense.Sum(h, dst.Index(0, 0), a, 0) }},
		{"CumSum", [2]float64{least / 2, 0}, [2]float64{-least / 2, 0}, func(h *handle.Handle, dst, a, _ ints) error { return dense.CumSum(h, dst, a, 0) }},
		{"ScatterAdd", [2]float64{least / 2, 0}, [2]float64{-least / 2, 0}, func(h *handle.Handle, dst, a, b ints) error { return dense.ScatterAdd(h, dst, 0, b.Index(1, 0), a) }},
	}
	gputest.Run(t, func(c *gputest.Case) {
		for _, k := range cases {
			for _, width := range []int{1, 1 << 14} {
				try := func(operands [2]float64) error {
					filled := func(v float64) ints {
						return gputest.Output[int32](c, gputest.Contiguous, slices.Repeat([]float64{v}, 2*width), 2, width)
					}
					dst := filled(0)
					c.Must(k.call(c.H, dst, filled(operands[0]), filled(operands[1])))
					_, err := dst.ToSlice(c.H)
					return err
				}
				c.Must(try(k.fits))
				wantError(c, try(k.over), handle.ErrArgument, "dense."+k.name+": a result does not fit in an int32")
			}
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
