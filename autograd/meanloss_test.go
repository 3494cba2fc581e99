package autograd_test

import (
	"errors"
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

// torchLosses has each loss, and then its gradient, from PyTorch 2.13: the weighted means of
// l1_loss, huber_loss, −logsigmoid, mse_loss and binary_cross_entropy_with_logits.
var torchLosses = map[string][]float64{
	"absolute plain":    {1.28125, -0.125, -0.125, 0, 0.125, 0.125, -0.125, -0.125, 0.125},
	"absolute weighted": {1.5042735042735043, -0.10256410256410257, -0.0085470085470085479, 0, 0, 0, 0, -0.8205128205128206, 0.068376068376068383},
	"absolute unknown":  {1.5, -0.60000000000000009, 0, 0, 0, 0, 0, 0, 0.40000000000000002},
	"huber plain":       {1.078125, -0.0625, -0.15625, 0, 0.15625, 0.03125, -0.03125, -0.15625, 0.15625},
	"huber weighted":    {1.1279380341880343, -0.051282051282051287, -0.010683760683760684, 0, 0, 0, 0, -1.0256410256410258, 0.085470085470085472},
	"huber unknown":     {1.2625, -0.30000000000000004, 0, 0, 0, 0, 0, 0, 0.5},
	"pairs plain":       {0.87599990426255048, -0.07780741640023181, -0.1100996347472353, -0.0625, -0.0075108312717509524, -0.054727937389275234, -0.070272062610724773, -0.10219680952420546, -0.0059282341471958485},
	"pairs weighted":    {1.5174378232490464, -0.063841982687369694, -0.0075281801536571154, 0, 0, 0, 0, -0.67083033944093839, -0.003242794747184054},
	"squared unknown":   {3.75, -0.60000000000000009, 0, 0, 0, 0, 0, 0, 2.4000000000000004},
	"binary unknown":    {0.14585308083759393, -0.11326220063944362, 0, 0, 0, 0, 0, 0, -0.00359724199241831},
}

func lossNamed[T dense.Float](t tape, name string, x *autograd.Var[T], y *dense.Tensor[T], options autograd.LossOptions) *autograd.Var[T] {
	switch name {
	case "absolute":
		return autograd.MeanAbsoluteError(t, x, y, options)
	case "huber":
		return autograd.Huber(t, x, y, 1.25, options)
	case "pairs":
		return autograd.BPR(t, x, autograd.Const(t, y), options)
	case "squared":
		return autograd.MeanSquaredError(t, x, y, options)
	}
	return autograd.BinaryCrossEntropy(t, x, y, options)
}

func testLossesAgainstPyTorch[T dense.Float](c *gputest.Case) {
	for name, want := range torchLosses {
		for _, rows := range []shape{{4}, {2, 2}} {
			c.Run(name, func(c *gputest.Case) {
				kind, setting, _ := strings.Cut(name, " ")
				xs, ys, nan := []float64{0.5, -2, 1, 3, 0.25, 0.75, -1.5, 4}, []float64{1, 0, 1, 0.25, 0, 1, 0, 1}, math.NaN()
				var options autograd.LossOptions
				if setting != "plain" {
					options.Rows, options.ClassWeights = indices(c, 3, 0, 3, 1), gputest.Input[float32](c, gputest.Stepped, []float64{3, 0.25}, 2)
					options.Weights = gputest.Input[float32](c, gputest.Transposed, []float64{0.5, 0, 9, 2}, rows...)
					xs[2], xs[5], ys[4], ys[5] = nan, math.Inf(1), nan, nan // in a row of weight 0, and one that is not listed
				}
				if setting == "weighted" {
					ys[3] = nan
				}
				if setting == "unknown" {
					options.IgnoreNaN, ys[1], ys[6], xs[6] = true, nan, nan, nan
				}
				all := append(slices.Clone(rows), 2)
				x, y := gputest.Input[T](c, gputest.Padded, xs, all...), gputest.Input[T](c, gputest.Transposed, ys, all...)
				mean, dx := gputest.Output[T](c, gputest.Contiguous, nil), gputest.Output[T](c, gputest.OddPitch, nil, all...)
				c.CallAndReplay(func(h *handle.Handle) error {
					t := autograd.NewTape(h, autograd.Options{})
					defer t.Close()
					loss := lossNamed(t, kind, autograd.Watch(t, x, dx), y, options)
					t.Fail(dense.Copy(h, mean, loss.Value()))
					return t.Backward(loss)
				})
				gputest.Expect(c, mean, gputest.Want{Values: want[:1], Terms: 8})
				gputest.Expect(c, dx, gputest.Want{Values: want[1:], Terms: 8})
			})
		}
	}
}

func TestLossesAgainstPyTorch(t *testing.T) {
	gputest.RunFloats(t, testLossesAgainstPyTorch[float32], testLossesAgainstPyTorch[float64],
		testLossesAgainstPyTorch[half.Float16], testLossesAgainstPyTorch[half.BFloat16])
}

func TestBPRGradients(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		options := autograd.LossOptions{Rows: indices(c, 2, 0, 2), Weights: gputest.Input[float32](c, gputest.Stepped, []float64{1, 2, 3}, 3)}
		bpr := func(t tape, x []variable) variable {
			return autograd.BPR(t, x[0].Broadcast(x[1].Shape()...), x[1], options)
		}
		differentiate(c, "vectors", bpr, nil, shape{3}, shape{3})
		differentiate(c, "several negatives", bpr, nil, shape{3, 1}, shape{3, 4})
	})
}

func TestFormulaLossesAtExtremes(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		nan, inf, known := math.NaN(), math.Inf(1), autograd.LossOptions{IgnoreNaN: true}
		for _, test := range []struct {
			kind     string
			options  autograd.LossOptions
			x, y, dx []float64
			loss     float64
		}{
			{"absolute", autograd.LossOptions{}, []float64{}, []float64{}, []float64{}, 0},
			{"absolute", autograd.LossOptions{Rows: indices(c)}, []float64{1}, []float64{nan}, []float64{0}, 0},
			{"huber", known, []float64{1, 2}, []float64{nan, nan}, []float64{0, 0}, 0},
			{"pairs", autograd.LossOptions{}, []float64{4000, 0}, []float64{0, 4000}, []float64{0, -0.5}, 2000},
			{"binary", known, []float64{4000, -4000, inf, -inf, 1}, []float64{0, 1, 1, 0, nan}, []float64{0.25, -0.25, 0, 0, 0}, 2000},
		} {
			t := newTape(c, autograd.Options{})
			x, dx := watch(c, t, test.x, len(test.x))
			loss := lossNamed(t, test.kind, x, input(c, test.y, len(test.y)), test.options)
			c.Must(t.Backward(loss))
			gputest.Expect(c, loss.Value(), gputest.Want{Values: []float64{test.loss}})
			gputest.Expect(c, dx, gputest.Want{Values: test.dx})
		}
	})
}

// The sum and the count are too large for float16, and each element's gradient too small.
func TestFormulaLossesOfALongMeanInFloat16(t *testing.T) {
	const n = 1_000_000
	gputest.Run(t, func(c *gputest.Case) {
		for kind, want := range map[string][2]float64{"absolute": {5, -1}, "huber": {5.46875, -1.25}, "pairs": {5.0067, -0.9933}} {
			t := newTape(c, autograd.Options{})
			w, dw := gputest.Input[half.Float16](c, gputest.Contiguous, []float64{0}, 1), gputest.Output[half.Float16](c, gputest.Contiguous, nil, 1)
			x, y := autograd.Scale(t, 1, autograd.Watch(t, w, dw).Broadcast(n)), gputest.Input[half.Float16](c, gputest.Contiguous, []float64{5}, 1)
			loss := lossNamed(t, kind, x, y.Broadcast(n), autograd.LossOptions{})
			c.Must(t.Backward(loss))
			for i, got := range slices.Concat(gputest.Values(c, loss.Value()), gputest.Values(c, dw)) {
				if !(math.Abs(got/want[i]-1) < 0.002) {
					c.Errorf("%s gives %v, want %v", kind, got, want[i])
				}
			}
		}
	})
}

func TestFormulaLossRefusals(t *testing.T) {
	type options = autograd.LossOptions
	gputest.Run(t, func(c *gputest.Case) {
		one := gputest.Input[float32](c, gputest.Contiguous, nil, 1)
		for want, mistake := range map[string]func(t tape, x variable) variable{
			"targets is 1x2, x is 3x2": func(t tape, x variable) variable {
				return autograd.MeanAbsoluteError(t, x, input(c, nil, 1, 2), options{})
			},
			"Weights is 1, x":   func(t tape, x variable) variable { return autograd.Huber(t, x, x.Value(), 1, options{Weights: one}) },
			"ClassWeights is 1": func(t tape, x variable) variable { return autograd.BPR(t, x, x, options{ClassWeights: one}) },
			"holds 3":           func(t tape, x variable) variable { return autograd.BPR(t, x, x, options{Rows: indices(c, 0, 3)}) },
			"delta is 0":        func(t tape, x variable) variable { return autograd.Huber(t, x, x.Value(), 0, options{}) },
			"negative is 3":     func(t tape, x variable) variable { return autograd.BPR(t, x, x.Index(1, 0), options{}) },
			"BPR: IgnoreNaN":    func(t tape, x variable) variable { return autograd.BPR(t, x, x, options{IgnoreNaN: true}) },
			"CrossEntropy: IgnoreNaN": func(t tape, x variable) variable {
				return autograd.CrossEntropy(t, x, indices(c, 0, 0, 0), options{IgnoreNaN: true})
			},
		} {
			t := newTape(c, inference)
			loss := mistake(t, autograd.Full[float64](t, 0, 3, 2))
			err := t.Err()
			if err == nil {
				_, err = loss.Value().ToSlice(c.H)
			}
			if !errors.Is(err, handle.ErrShape) && !errors.Is(err, handle.ErrArgument) || !strings.Contains(err.Error(), want) {
				c.Errorf("got %v, want %q", err, want)
			}
		}
	})
}
