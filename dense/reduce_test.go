package dense_test

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
)

// folded returns shape with 1 at the axes, and shape without them.
func folded(shape []int, axes ...int) (with, without []int) {
	for axis, n := range shape {
		if len(axes) == 0 || slices.Contains(axes, axis) || slices.Contains(axes, axis-len(shape)) {
			with = append(with, 1)
		} else {
			with, without = append(with, n), append(without, n)
		}
	}
	return with, without
}

// checkSum checks the sum, the mean and the maximum.
func checkSum[T dense.Float](c *gputest.Case, layout gputest.Layout, shape []int, axes ...int) {
	c.Run(fmt.Sprint(layout, shape, axes), func(c *gputest.Case) {
		with, without := folded(shape, axes...)
		if layout%2 == 0 {
			without = with
		}
		x, dst := gputest.Input[T](c, layout, nil, shape...), gputest.Output[T](c, layout, nil, without...)
		n := size(with)
		want := gputest.Want{Values: make([]float64, n), Magnitudes: make([]float64, n), Terms: size(shape) / max(n, 1)}
		for i, v := range gputest.Values(c, x) {
			want.Values[project(i, shape, with)] += v
			want.Magnitudes[project(i, shape, with)] += math.Abs(v)
		}
		c.Call(func(h *handle.Handle) error { return dense.Sum(h, dst, x, axes...) })
		gputest.Expect(c, dst, want)

		for i := range n {
			want.Values[i] /= float64(max(want.Terms, 1))
			want.Magnitudes[i] /= float64(max(want.Terms, 1))
		}
		c.Must(dense.Mean(c.H, dst, x, axes...))
		gputest.Expect(c, dst, want)

		largest, seen := make([]float64, n), make([]bool, n)
		for i, v := range gputest.Values(c, x) {
			if at := project(i, shape, with); !seen[at] || v > largest[at] {
				largest[at], seen[at] = v, true
			}
		}
		c.Must(dense.Max(c.H, dst, x, axes...))
		gputest.Equal(c, dst, largest)
	})
}

func TestAMeanIsRoundedOnce(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		x := gputest.Input[half.Float16](c, gputest.Contiguous, []float64{40000, 40000}, 2)
		mean := gputest.Output[half.Float16](c, gputest.Contiguous, nil)
		c.CallAndReplay(func(h *handle.Handle) error { return dense.Mean(h, mean, x) })
		gputest.Equal(c, mean, []float64{40000})
	})
}

func TestMaxOfWhatIsNotFinite(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		nan, inf := math.NaN(), math.Inf(1)
		x := gputest.Input[float32](c, gputest.Transposed, []float64{1, nan, inf, -inf, -inf, -inf, -4, -2, -3}, 3, 3)
		largest := gputest.Output[float32](c, gputest.Stepped, nil, 3)
		c.CallAndReplay(func(h *handle.Handle) error { return dense.Max(h, largest, x, 1) })
		gputest.Equal(c, largest, []float64{nan, -inf, -2})
	})
}

func TestReductionsOfIntegers(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		const n, big = 20000, 1 << 30
		values := slices.Repeat([]float64{1}, 2*n)
		values[7], values[9000], values[n+3], values[n+4] = big-n, big+1, big+1, -big
		x := gputest.Input[int32](c, gputest.Padded, values, 2, n)
		dst := gputest.Output[int32](c, gputest.Transposed, nil, 3, 2)
		c.Call(func(h *handle.Handle) error {
			return errors.Join(dense.Sum(h, dst.Index(0, 0), x, 1), dense.Max(h, dst.Index(0, 1), x, 1), dense.ArgMax(h, dst.Index(0, 2), x, 1))
		})
		gputest.Equal(c, dst, []float64{math.MaxInt32, n - 1, big + 1, big + 1, 9000, 3})
	})
}

func TestSoftmaxOfExtremesInPlace(t *testing.T) {
	gputest.RunFloats(t, testExtremes[float32], testExtremes[float64], testExtremes[half.Float16], testExtremes[half.BFloat16])
}

func testExtremes[T dense.Float](c *gputest.Case) {
	nan, inf, low := math.NaN(), math.Inf(1), 1/(1+math.Exp(8))
	values := []float64{1000, 1008, -1008, -1000, -inf, -inf, -inf, 0, nan, 0, inf, 0, -inf, nan}
	want := []float64{low, 1 - low, low, 1 - low, 0, 0, 0, 1, nan, nan, nan, nan, nan, nan}
	for _, op := range []func(*handle.Handle, *dense.Tensor[T], *dense.Tensor[T], int) error{dense.Softmax[T], dense.LogSoftmax[T]} {
		x := gputest.Output[T](c, gputest.Contiguous, values, 7, 2)
		c.Call(func(h *handle.Handle) error {
			return errors.Join(op(h, x, x, -1), op(h, x.Slice(1, 0, 0), x.Slice(1, 0, 0), 1))
		})
		magnitudes := make([]float64, len(want))
		for i, v := range want {
			magnitudes[i] = math.Abs(v)
			if v < 0 && v > -inf { // A logarithm has the absolute error of its sum.
				magnitudes[i]++
			}
		}
		gputest.Expect(c, x, gputest.Want{Values: want, Magnitudes: magnitudes, Terms: 2})
		for i, v := range want {
			want[i] = math.Log(v)
		}
	}
}

func TestSumAlongAnyAxes(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, layout := range gputest.Layouts() {
			for _, axes := range [][]int{nil, {0}, {1}, {-1}, {0, 1}, {2, 0}, {1, 2}} {
				checkSum[float32](c, layout, []int{3, 21, 10}, axes...)
			}
		}
		for _, shape := range [][]int{{0, 3}, {3, 0}, {1, 1}, {1, 600}, {600, 1}} {
			checkSum[float32](c, gputest.Padded, shape, 0)
			checkSum[float32](c, gputest.Stepped, shape, 1)
		}
		checkSum[float32](c, gputest.Contiguous, nil)
	})
}

func TestLongSums(t *testing.T) {
	gputest.RunFloats(t, testLongSums[float32], testLongSums[float64], testLongSums[half.Float16], testLongSums[half.BFloat16])
}

func testLongSums[T dense.Float](c *gputest.Case) {
	checkSum[T](c, gputest.Contiguous, []int{5000, 7}, 0)
	checkSum[T](c, gputest.Padded, []int{2, 1100, 41}, 1)
	checkSum[T](c, gputest.Contiguous, []int{140, 600}, 0)
	checkSum[T](c, gputest.OddPitch, []int{3, 20000}, 1)
	checkSum[T](c, gputest.Contiguous, []int{2, 70001}, 1)
	checkSum[T](c, gputest.Contiguous, []int{2100, 72}, 0)
	checkSum[T](c, gputest.Contiguous, []int{37, 9, 32}, 1)
	for _, length := range []int{1, 7, 40, 47, 128, 301, 1000} {
		checkSum[T](c, gputest.Contiguous, []int{9000/length + 3, length}, 1)
	}
}

func TestSumsOfBroadcastsAreExact(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		one := gputest.Input[half.Float16](c, gputest.Contiguous, []float64{1})
		sum := gputest.Output[half.Float16](c, gputest.Contiguous, nil, 2)
		c.Call(func(h *handle.Handle) error { return dense.Sum(h, sum, one.Broadcast(3000, 2), 0) })
		gputest.Equal(c, sum, []float64{3000, 3000})

		row := gputest.Input[float32](c, gputest.Contiguous, []float64{1, 2, 3}, 3)
		total := gputest.Output[float32](c, gputest.Contiguous, nil)
		c.Call(func(h *handle.Handle) error { return dense.Sum(h, total, row.Broadcast(100001, 3)) })
		gputest.Equal(c, total, []float64{600006})
	})
}

func TestThreadsDoNotChangeASum(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	gputest.RunWith(t, handle.Options{Device: handle.CPU}, func(c *gputest.Case) {
		x := gputest.Input[float32](c, gputest.Contiguous, nil, 30000, 7)
		sum := gputest.Output[float32](c, gputest.Contiguous, nil, 7)
		threads := 1
		c.Call(func(h *handle.Handle) error {
			runtime.GOMAXPROCS(threads)
			threads = 5
			return dense.Sum(h, sum, x, 0)
		})
	})
}

func TestArgMax(t *testing.T) {
	gputest.RunFloats(t, testArgMax[float32], testArgMax[float64], testArgMax[half.Float16], testArgMax[half.BFloat16])
}

func testArgMax[T dense.Float](c *gputest.Case) {
	for _, shape := range [][]int{{300, 7}, {20, 47}, {5, 1}, {6, 9000}} {
		for _, layout := range []gputest.Layout{gputest.Padded, gputest.Transposed} {
			c.Run(fmt.Sprint(shape, layout), func(c *gputest.Case) {
				rows, cols := shape[0], shape[1]
				values, want := c.Random(rows*cols), make([]float64, rows)
				for i, v := range values { // Few distinct values make ties.
					values[i] = math.Floor(v * 100)
				}
				for j := range cols {
					values[j] = math.Inf(-1)
				}
				values[cols], values[cols+cols/2], values[2*cols-1] = math.Inf(1), math.NaN(), math.NaN()
				values[3*cols-1] = 200
				for i := range want {
					row := values[i*cols:][:cols]
					if want[i] = float64(slices.IndexFunc(row, math.IsNaN)); want[i] < 0 {
						want[i] = float64(slices.Index(row, slices.Max(row)))
					}
				}
				x, dst := gputest.Input[T](c, layout, values, shape...), gputest.Output[int32](c, gputest.Stepped, nil, rows)
				c.CallAndReplay(func(h *handle.Handle) error { return dense.ArgMax(h, dst, x, -1) })
				gputest.Equal(c, dst, want)
			})
		}
	}
}

func TestRefusedReductions(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		x := gputest.Input[float32](c, gputest.Contiguous, nil, 2, 3)
		y := gputest.Input[float32](c, gputest.Contiguous, nil, 3)
		at := gputest.Input[int32](c, gputest.Contiguous, nil, 3)
		c.Call(func(h *handle.Handle) error {
			wantError(c, dense.Sum(h, y, x, 1), handle.ErrShape, "dense.Sum: dst is 3, and x, 2x3, reduces to 2")
			wantError(c, dense.Sum(h, y, x), handle.ErrShape, "reduces to a scalar")
			wantError(c, dense.Sum(h, y, x, 2), handle.ErrShape, "x: 2x3 has no axis 2")
			wantError(c, dense.Sum(h, y, x, 0, -2), handle.ErrArgument, "axis 0 twice")
			wantError(c, dense.Sum(h, x.Index(0, 1), x, 0), handle.ErrArgument, "dst overlaps x")
			wantError(c, dense.Sum(h, y, nil, 0), handle.ErrArgument, "x: the tensor is nil")
			wantError(c, dense.ArgMax(h, at, x.Slice(0, 0, 0), 0), handle.ErrShape, "x is 0x3")
			wantError(c, dense.ArgMax(h, at, y.Broadcast(1<<31, 3), 0), handle.ErrShape, "2147483647")
			wantError(c, dense.Mean(h, y, x, 1), handle.ErrShape, "dense.Mean: dst is 3")
			wantError(c, dense.Max(h, y, x, 2), handle.ErrShape, "dense.Max: x: 2x3 has no axis 2")
			wantError(c, dense.Softmax(h, y, y, 1), handle.ErrShape, "dense.Softmax: dst: 3 has no axis 1")
			wantError(c, dense.Softmax(h, y, x, 0), handle.ErrShape, "x is 2x3")
			wantError(c, dense.ArgMax(h, at, x, -3), handle.ErrShape, "no axis -3")
			return nil
		})
	})
}
