package autograd_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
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

func TestRotary(t *testing.T) {
	gputest.RunFloats(t, testRotary[float32], testRotary[float64], testRotary[half.Float16], testRotary[half.BFloat16])
}
