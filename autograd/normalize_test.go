package autograd_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
)

// normFormula takes x, the weight and the bias. Element k is in group(k).
func normFormula(x [][]float64, groups int, group func(k int) int, centred bool) []float64 {
	mean, variance := make([]float64, groups), make([]float64, groups)
	size, width := float64(len(x[0])/groups), len(x[1])
	for k := 0; centred && k < len(x[0]); k++ {
		mean[group(k)] += x[0][k] / size
	}
	for k, v := range x[0] {
		variance[group(k)] += (v - mean[group(k)]) * (v - mean[group(k)]) / size
	}
	return tabulate(len(x[0]), func(k int) float64 {
		return (x[0][k]-mean[group(k)])/math.Sqrt(variance[group(k)]+1e-5)*x[1][k%width] + x[2][k%width]
	})
}

func testNorms[T dense.Float](c *gputest.Case) {
	type variable = *autograd.Var[T]
	for i, size := range []shape{{140, 136}, {9, 7}, {11, 8}, {6, 70}} {
		rows, width := size[0], size[1]
		try := func(name string, op func(tape, variable, autograd.NormOptions[T]) variable, groups int, group func(int) int) {
			c.Run(fmt.Sprint(name, size), func(c *gputest.Case) {
				matchFormula(c, gputest.Layouts()[i*5%6], size, []shape{size, {width}, {width}}, nil, func(t tape, x []variable) variable {
					return op(t, x[0], autograd.NormOptions[T]{Weight: x[1], Bias: x[2]})
				}, func(x [][]float64) []float64 { return normFormula(x, groups, group, name != "RMS") })
			})
		}
		try("layer", autograd.LayerNorm[T], rows, func(k int) int { return k / width })
		try("RMS", autograd.RMSNorm[T], rows, func(k int) int { return k / width })
		try("batch", func(t tape, x variable, options autograd.NormOptions[T]) variable {
			return autograd.BatchNorm(t, x, autograd.BatchNormOptions[T]{NormOptions: options})
		}, width, func(k int) int { return k % width })
	}
}

func TestNorms(t *testing.T) {
	gputest.RunFloats(t, testNorms[float32], testNorms[float64], testNorms[half.Float16], testNorms[half.BFloat16])
}

func TestRunningStatistics(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		// In float32 the mean of these squares has no trace of the variance.
		x := gputest.Input[float32](c, gputest.Contiguous, []float64{1e6 - 2, 1e6 + 2}, 2, 1)
		mean, variance := gputest.Output[float32](c, gputest.Stepped, []float64{0}, 1), gputest.Output[float32](c, gputest.Stepped, []float64{24}, 1)
		options := autograd.BatchNormOptions[float32]{Mean: mean, Variance: variance, Momentum: 0.5}
		options.Epsilon = 1e-20
		for i, want := range [][]float64{{-1, 1}, {124999.5, 125000.5}} {
			t := newTape(c, autograd.Options{Inference: i == 1})
			gputest.Equal(c, autograd.BatchNorm(t, autograd.Const(t, x), options).Value(), want)
			gputest.Equal(c, mean, []float64{5e5})
			gputest.Equal(c, variance, []float64{16})
		}
		frozen := autograd.BatchNormOptions[float64]{Mean: input(c, nil, 2), Variance: input(c, []float64{2, 3}, 2), Frozen: true}
		differentiate(c, "frozen", func(t tape, x []variable) variable {
			frozen.Weight = x[1]
			return autograd.BatchNorm(t, x[0], frozen)
		}, shape{3, 2}, shape{3, 2}, shape{2})
	})
}

func TestRunningStatisticsOfHalfPrecision(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		testStatistics32[half.Float16](c)
		testStatistics32[half.BFloat16](c)
	})
}

func testStatistics32[T dense.Float](c *gputest.Case) {
	for _, width := range []int{1, 8} {
		x := gputest.Input[T](c, gputest.Contiguous, append(slices.Repeat([]float64{-256}, width), slices.Repeat([]float64{258}, width)...), 2, width)
		mean, variance := gputest.Output[float32](c, gputest.Stepped, make([]float64, width), width), gputest.Output[float32](c, gputest.Stepped, make([]float64, width), width)
		options := autograd.BatchNormOptions[T]{Mean32: mean, Variance32: variance, Momentum: 0.5}
		for _, inference := range []bool{false, true} {
			t := newTape(c, autograd.Options{Inference: inference})
			y := autograd.BatchNorm(t, autograd.Const(t, x), options)
			c.Must(t.Err())
			gputest.Equal(c, mean, slices.Repeat([]float64{0.5}, width))
			gputest.Equal(c, variance, slices.Repeat([]float64{257 * 257}, width))
			if inference {
				gputest.Expect(c, y.Value().Index(1, width-1), gputest.Want{Values: []float64{-256.5 / 257, 257.5 / 257}})
			}
		}
		narrow := gputest.Output[T](c, gputest.Contiguous, nil, 2, width)
		for want, options := range map[string]autograd.BatchNormOptions[T]{
			"Mean32 and Variance32 are for half precision": {Mean: narrow.Index(0, 0), Variance: narrow.Index(0, 1)},
			"not both":   {Mean: narrow.Index(0, 0), Mean32: mean, Variance32: variance},
			"Variance32": {Mean32: mean},
		} {
			t := newTape(c, autograd.Options{})
			autograd.BatchNorm(t, autograd.Const(t, x), options)
			if err := t.Err(); !errors.Is(err, handle.ErrArgument) || !strings.Contains(err.Error(), want) {
				c.Errorf("got %v, want %q", err, want)
			}
		}
	}
}

func TestBatchNormOfOneRow(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		mean, variance := gputest.Output[float64](c, gputest.Contiguous, []float64{1, 2}, 2), gputest.Output[float64](c, gputest.Contiguous, []float64{3, 15}, 2)
		for _, test := range []struct {
			options autograd.BatchNormOptions[float64]
			y, dx   []float64
		}{
			{autograd.BatchNormOptions[float64]{Mean: mean, Variance: variance}, []float64{2, 1}, []float64{0.5, 0.25}},
			{autograd.BatchNormOptions[float64]{}, []float64{0, 0}, []float64{0, 0}},
		} {
			t := newTape(c, autograd.Options{})
			x, dx := watch(c, t, []float64{5, 6}, 1, 2)
			test.options.Epsilon = 1
			y := autograd.BatchNorm(t, x, test.options)
			c.Must(t.Err())
			gputest.Equal(c, y.Value(), test.y)
			c.Must(t.Backward(autograd.Sum(t, y)))
			gputest.Equal(c, dx, test.dx)
		}
		gputest.Equal(c, mean, []float64{1, 2})
		gputest.Equal(c, variance, []float64{3, 15})
	})
}

func testRotary[T dense.Float](c *gputest.Case) {
	size, places := shape{2, 3, 4}, []float64{100_000, 0, 7}
	positions := indices(c, places...)
	for _, interleaved := range []bool{false, true} {
		matchFormula(c, gputest.Permuted, size, []shape{size}, nil, func(t tape, x []*autograd.Var[T]) *autograd.Var[T] {
			return autograd.Rotary(t, x[0], positions, autograd.RotaryOptions{Interleaved: interleaved, Base: 1e12})
		}, func(x [][]float64) []float64 {
			return tabulate(24, func(k int) float64 {
				pair, bit := k%2, 2
				if interleaved {
					pair, bit = k%4/2, 1
				}
				sin, cos := math.Sincos(places[k/4%3] * []float64{1, 1e-6}[pair])
				if k&bit == 0 {
					sin = -sin
				}
				return x[0][k]*cos + x[0][k^bit]*sin
			})
		})
	}
}

func TestRotaryAtFarPositions(t *testing.T) {
	const pairs = 100
	places := []float64{-3, 1 << 24, -1 << 20}
	gputest.Run(t, func(c *gputest.Case) {
		t, x := newTape(c, autograd.Options{}), gputest.Input[float32](c, gputest.Contiguous, slices.Repeat([]float64{1, 0}, 3*pairs), 3, 2*pairs)
		y := autograd.Rotary(t, autograd.Const(t, x), indices(c, places...), autograd.RotaryOptions{Interleaved: true, Base: 1e4})
		c.Must(t.Err())
		gputest.Expect(c, y.Value(), gputest.Want{Magnitudes: slices.Repeat([]float64{1}, x.Len()), Terms: 2, Values: tabulate(x.Len(), func(k int) float64 {
			sin, cos := math.Sincos(places[k/2/pairs] * math.Pow(1e4, -float64(k/2%pairs)/pairs))
			return []float64{cos, sin}[k%2]
		})})
	})
}

func TestRotary(t *testing.T) {
	gputest.RunFloats(t, testRotary[float32], testRotary[float64], testRotary[half.Float16], testRotary[half.BFloat16])
}
