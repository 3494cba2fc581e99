package autograd_test

import (
	"math"
	"testing"

	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
)

func sigmoid(x float64) float64   { return 1 / (1 + math.Exp(-x)) }
func normalCDF(x float64) float64 { return (1 + math.Erf(x/math.Sqrt2)) / 2 }
func cubic(x float64) float64     { return math.Sqrt(2/math.Pi) * (x + 0.044715*x*x*x) }
func positive(x float64) float64  { return min(math.Ceil(max(x, 0)), 1) }

var activations = []struct {
	name         string
	f            activation.Func
	at, slope    func(x float64) float64
	below, above float64 // the values at ∓1e30
}{
	{"identity", activation.Func{}, func(x float64) float64 { return x }, func(float64) float64 { return 1 }, -1e30, 1e30},
	{"ReLU", activation.ReLU(), func(x float64) float64 { return max(x, 0) }, positive, 0, 1e30},
	{"LeakyReLU", activation.LeakyReLU(0.25), func(x float64) float64 { return max(x, x/4) },
		func(x float64) float64 { return max(positive(x), 0.25) }, -0.25e30, 1e30},
	{"ELU", activation.ELU(), func(x float64) float64 { return max(x, 0) + math.Exp(min(x, 0)) - 1 },
		func(x float64) float64 { return math.Exp(min(x, 0)) }, -1, 1e30},
	{"GELU", activation.GELU(), func(x float64) float64 { return x * normalCDF(x) },
		func(x float64) float64 { return normalCDF(x) + x*math.Exp(-x*x/2)/math.Sqrt(2*math.Pi) }, 0, 1e30},
	{"GELUTanh", activation.GELUTanh(), func(x float64) float64 { return x * (1 + math.Tanh(cubic(x))) / 2 }, func(x float64) float64 {
		return (1+math.Tanh(cubic(x)))/2 + (3*cubic(x)-2*math.Sqrt(2/math.Pi)*x)/2/math.Pow(math.Cosh(cubic(x)), 2)
	}, 0, 1e30},
	{"SiLU", activation.SiLU(), func(x float64) float64 { return x * sigmoid(x) },
		func(x float64) float64 { return sigmoid(x) * (1 + x*sigmoid(-x)) }, 0, 1e30},
	{"Sigmoid", activation.Sigmoid(), sigmoid, func(x float64) float64 { return sigmoid(x) * sigmoid(-x) }, 0, 1},
	{"Tanh", activation.Tanh(), math.Tanh, func(x float64) float64 { return 1 / math.Cosh(x) / math.Cosh(x) }, -1, 1},
	{"Softplus", activation.Softplus(), func(x float64) float64 { return math.Log(1 + math.Exp(x)) }, sigmoid, 0, 1e30},
}

// nextDropout returns a generator, and the factors of its draw after each rewind.
func nextDropout(c *gputest.Case, rate float64, size shape) (r *dense.Random, rewind func(*handle.Handle) error, factors []float64) {
	r = must(dense.NewRandom(c.H, 7))
	c.Cleanup(func() { c.Must(r.Close()) })
	start := gputest.Input[int32](c, gputest.Contiguous, gputest.Values(c, r.State()), r.State().Shape()...)
	dropped := must(dense.Zeros[float64](c.H, size...))
	defer dropped.Close()
	c.Must(dense.Dropout(c.H, dropped, input(c, []float64{1}), r, rate))
	return r, func(h *handle.Handle) error { return dense.Copy(h, r.State(), start) }, gputest.Values(c, dropped)
}

func testActivate[T dense.Float](c *gputest.Case) {
	for i, a := range activations {
		for j, size := range []shape{{140, 136}, {9, 7}, {3, 8}} {
			c.Run(a.name, func(c *gputest.Case) {
				n, width, rate, biased := size[0]*size[1], size[1], []float64{0.25, 0.5, 0}[(i+j)%3], (i+j)%4 != 3
				r, rewind, keep := nextDropout(c, rate, size)
				shapes := []shape{size}
				if biased {
					shapes = append(shapes, shape{width})
				}
				matchFormula(c, gputest.Layouts()[i*j%6], size, shapes, rewind, func(t tape, x []*autograd.Var[T]) *autograd.Var[T] {
					return autograd.Activate(t, x[0], a.f, autograd.ActivateOptions[T]{Bias: append(x, nil)[1], Dropout: rate, Random: r})
				}, func(x [][]float64) []float64 {
					x = append(x, make([]float64, width))
					return tabulate(n, func(k int) float64 { return keep[k] * a.at(x[0][k]+x[1][k%width]) })
				})
				if draws := gputest.Values(c, r.State())[2]; draws != math.Ceil(rate) {
					c.Errorf("a rate of %v counts %v draws", rate, draws)
				}
			})
		}
	}
}

func TestActivate(t *testing.T) {
	gputest.RunFloats(t, testActivate[float32], testActivate[float64], testActivate[half.Float16], testActivate[half.BFloat16])
}

func TestActivateAtExtremes(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		t := newTape(c, inference)
		x := autograd.Const(t, gputest.Input[float32](c, gputest.Contiguous, []float64{-1e30, 1e30, math.NaN()}, 3))
		for _, a := range activations {
			gputest.Equal(c, autograd.Activate(t, x, a.f, autograd.ActivateOptions[float32]{}).Value(), []float64{a.below, a.above, math.NaN()})
		}
	})
}

func TestGradientsThatShareMemory(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		differentiate(c, "residual", func(t tape, x []variable) variable {
			return autograd.Add(t, x[0], autograd.Activate(t, x[0], activation.SiLU(), autograd.ActivateOptions[float64]{Bias: x[1]}))
		}, shape{3, 2}, shape{3, 2}, shape{2})
		differentiate(c, "Concat", func(t tape, x []variable) variable {
			return autograd.Concat(t, -2, x[0], autograd.ReLU(t, x[1]), x[0])
		}, shape{5, 3}, shape{2, 3}, shape{1, 3})
	})
}
