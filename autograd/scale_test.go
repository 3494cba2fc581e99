package autograd_test

import (
	"errors"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	formulas "github.com/edgewise-go/edgewise/formula"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
)

// classifierGradient returns the gradient of the weights of a linear classifier, on data that
// float16 holds exactly.
func classifierGradient[T dense.Float](c *gputest.Case, options autograd.Options, rows int) []float64 {
	const features, classes = 4, 40
	xs, labels, ws := make([]float64, rows*features), make([]int32, rows), make([]float64, features*classes)
	for i := range xs {
		xs[i] = float64(i*7919%33-16) / 16
	}
	for i := range labels {
		labels[i] = int32(i * 7919 * features % 33)
	}
	for i := range ws {
		ws[i] = float64(i*31%17-8) / 32
	}
	x, xErr := dense.FromSlice(c.H, gputest.Round[T](xs), rows, features)
	y, yErr := dense.FromSlice(c.H, labels, rows)
	c.Must(errors.Join(xErr, yErr))
	defer x.Close()
	defer y.Close()
	w, dw := gputest.Input[T](c, gputest.Contiguous, ws, features, classes), gputest.Output[T](c, gputest.Contiguous, make([]float64, len(ws)), features, classes)
	r, err := c.H.Capture(func(h *handle.Handle) error {
		t := autograd.NewTape(h, options)
		defer t.Close()
		return t.Backward(autograd.CrossEntropy(t, autograd.MatMul(t, autograd.Const(t, x), autograd.Watch(t, w, dw)), y, autograd.LossOptions{}))
	})
	c.Must(err)
	c.Must(errors.Join(r.Replay(), r.Close()))
	return gputest.Values(c, dw)
}

func TestFloat16GradientsOfALongMeanDoNotVanish(t *testing.T) {
	if testing.Short() {
		t.Skip("it has a million rows")
	}
	gputest.Run(t, func(c *gputest.Case) {
		const rows = 1_000_000
		want := classifierGradient[float32](c, autograd.Options{}, rows)
		wrong := func(options autograd.Options) float64 {
			return floats.Distance(classifierGradient[half.Float16](c, options, rows), want, 2) / floats.Norm(want, 2)
		}
		if scaled, unscaled := wrong(autograd.Options{}), wrong(autograd.Options{LossScale: 1}); !(scaled < 0.002) || unscaled < 0.01 {
			c.Errorf("the gradient is off by %v, and without a scale by %v", scaled, unscaled)
		}
	})
}

func TestEveryFormOfAMeanIsScaledAndASumIsNot(t *testing.T) {
	type variable = *autograd.Var[half.Float16]
	const n = 1_000_000
	gputest.Run(t, func(c *gputest.Case) {
		constant := func(t tape, v float64) variable {
			return autograd.Const(t, gputest.Input[half.Float16](c, gputest.Contiguous, []float64{v}))
		}
		for name, test := range map[string]struct {
			loss func(t tape, x variable) variable
			want float64
		}{
			"a mean":         {func(t tape, x variable) variable { return autograd.Mean(t, x) }, 1},
			"a sum of means": {func(t tape, x variable) variable { return autograd.Sum(t, autograd.Mean(t, x.Reshape(-1, 2), 0)) }, 2},
			"a scaled sum":   {func(t tape, x variable) variable { return autograd.Scale(t, 1.0/n, autograd.Sum(t, x)) }, 1},
			"a divided sum": {func(t tape, x variable) variable {
				return autograd.Div(t, autograd.Scale(t, 0.01, autograd.Sum(t, x)), constant(t, 1e4))
			}, 1},
			"a formula's mean": {func(t tape, x variable) variable {
				return autograd.MapSum(t, nil, formulas.MustParse(`func(x) { return where(x < 1, x/1e6, 0) }`), x)
			}, 1},
			"a sum of a formula's shares": {func(t tape, x variable) variable {
				return autograd.Sum(t, autograd.Map(t, formulas.MustParse(`func(x) { return 1e-6*sin(x) }`), x))
			}, 1},
			"a formula's sum over a count": {func(t tape, x variable) variable {
				return autograd.MapSum(t, nil, formulas.MustParse(`func(x, n) { return x/(n*n) }`), x, constant(t, 1000))
			}, 1},
			"a formula's sum that is 0": {func(t tape, x variable) variable {
				return autograd.MapSum(t, nil, formulas.MustParse(`func(x) { return sin(x) }`), x.Slice(0, 0, 60000))
			}, 60000},
			"a formula of a sum that is 0": {func(t tape, x variable) variable {
				return autograd.Map(t, formulas.MustParse(`func(sum) { return log1p(sum) }`), autograd.Sum(t, x.Slice(0, 0, 60000)))
			}, 60000},
			"a sum that is 0": {func(t tape, x variable) variable { return autograd.Sum(t, x.Slice(0, 0, 60000)) }, 60000},
		} {
			for _, options := range []autograd.Options{{}, {Accumulate: true}} {
				t := newTape(c, options)
				w, dw := gputest.Input[half.Float16](c, gputest.Contiguous, []float64{0}, 1), gputest.Output[half.Float16](c, gputest.Contiguous, []float64{0}, 1)
				c.Must(t.Backward(test.loss(t, autograd.Scale(t, 1, autograd.Watch(t, w, dw).Broadcast(n)))))
				if got := gputest.Values(c, dw); !floats.EqualApprox(got, []float64{test.want}, 0.002) {
					c.Errorf("%s with %+v has the gradient %v, want %v", name, options, got, test.want)
				}
			}
		}
	})
}

func TestAFixedLossScale(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		t := newTape(c, autograd.Options{LossScale: 8})
		x, dx := watch(c, t, []float64{3}, 1)
		y := autograd.Apply(t, "op", x.Shape(), func(h *handle.Handle, y tensor) error { return dense.Copy(h, y, x.Value()) }, x)
		autograd.Derive(y, x, func(h *handle.Handle, dx, dy tensor) error {
			gputest.Equal(c, dy, []float64{8})
			return dense.Copy(h, dx, dy)
		})
		c.Must(t.Backward(y))
		gputest.Equal(c, dx, []float64{1})
		for _, scale := range []float64{-1, 0.5, 3, 65536} {
			t := newTape(c, autograd.Options{LossScale: scale})
			x, _ := watch(c, t, []float64{3}, 1)
			if err := t.Backward(x); !errors.Is(err, handle.ErrArgument) {
				c.Errorf("LossScale %v gives %v", scale, err)
			}
		}
	})
}

func TestAWeightedLossAndALargeGradientKeepTheirDigits(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, test := range []struct {
			rows          int
			input, weight float64
		}{{1000, 1, 1.0 / 8192}, {1 << 20, 64, 1}} {
			t := newTape(c, autograd.Options{})
			constant := func(v float64) *autograd.Var[half.Float16] {
				return autograd.Const(t, gputest.Input[half.Float16](c, gputest.Contiguous, []float64{v}, 1)).Broadcast(test.rows)
			}
			w, dw := gputest.Input[half.Float16](c, gputest.Contiguous, []float64{0}, 1), gputest.Output[half.Float16](c, gputest.Contiguous, []float64{0}, 1)
			y := autograd.Mul(t, constant(test.input), autograd.Scale(t, 1, autograd.Watch(t, w, dw).Broadcast(test.rows)))
			c.Must(t.Backward(autograd.Scale(t, test.weight, autograd.MeanSquaredError(t, y, constant(5).Value(), autograd.LossOptions{}))))
			if got, want := gputest.Values(c, dw)[0], -10*test.input*test.weight; !(math.Abs(got/want-1) < 0.002) {
				c.Errorf("%+v has the gradient %v, want %v", test, got, want)
			}
		}
	})
}
