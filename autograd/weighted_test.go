package autograd_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
)

func testWeightedLosses[T dense.Float](c *gputest.Case) {
	type variable = *autograd.Var[T]
	rows, w, class, label := []float64{3, 0, 3, 1}, []float64{0.5, 0, 9, 2}, []float64{3, 0.25}, []float64{1, -1, -1, 0}
	y := []float64{1, 0, 1, 1, 0, 0, 0.25, 1}
	labels, targets := indices(c, label...), gputest.Input[T](c, gputest.Transposed, y, 4, 2)
	options := autograd.LossOptions{
		Rows: indices(c, rows...), Weights: gputest.Input[float32](c, gputest.Stepped, w, 4), ClassWeights: gputest.Input[float32](c, gputest.Stepped, class, 2),
	}
	try := func(op func(t tape, x variable) variable, element func(x []float64, i, j int) (term, mass float64)) {
		matchFormula(c, gputest.Padded, nil, []shape{{4, 2}}, nil, func(t tape, x []variable) variable { return op(t, x[0]) }, func(x [][]float64) []float64 {
			var sum, total float64
			for k := range 2 * len(rows) {
				i := int(rows[k/2])
				term, mass := element(x[0][2*i:][:2], i, k%2)
				sum, total = sum+term, total+mass
			}
			return []float64{sum / total}
		})
	}
	try(func(t tape, x variable) variable { return autograd.CrossEntropy(t, x, labels, options) }, func(x []float64, i, j int) (float64, float64) {
		if j != int(label[i]) {
			return 0, 0
		}
		return w[i] * class[j] * (floats.LogSumExp(x) - x[j]), w[i] * class[j]
	})
	try(func(t tape, x variable) variable { return autograd.BinaryCrossEntropy(t, x, targets, options) }, func(x []float64, i, j int) (float64, float64) {
		p := 1 / (1 + math.Exp(-x[j]))
		return -w[i] * (class[j]*y[2*i+j]*math.Log(p) + (1-y[2*i+j])*math.Log(1-p)), 1
	})
	try(func(t tape, x variable) variable { return autograd.MeanSquaredError(t, x, targets, options) }, func(x []float64, i, j int) (float64, float64) {
		return w[i] * class[j] * (x[j] - y[2*i+j]) * (x[j] - y[2*i+j]), w[i] * class[j]
	})
}

func TestWeightedLosses(t *testing.T) {
	gputest.RunFloats(t, testWeightedLosses[float32], testWeightedLosses[float64], testWeightedLosses[half.Float16], testWeightedLosses[half.BFloat16])
}

func TestBinaryCrossEntropyAtExtremes(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for i, rows := range []*dense.Tensor[int32]{nil, indices(c)} {
			t, share := newTape(c, autograd.Options{}), float64(1-i)
			x, dx := watch(c, t, []float64{4000, -4000, math.Inf(1), math.Inf(-1)}, 4)
			loss := autograd.BinaryCrossEntropy(t, x, input(c, []float64{0, 1, 1, 0}, 4), autograd.LossOptions{Rows: rows})
			c.Must(t.Backward(loss))
			gputest.Equal(c, loss.Value(), []float64{2000 * share})
			gputest.Equal(c, dx, []float64{share / 4, -share / 4, 0, 0})
		}
	})
}

func TestDenseLayerRefusals(t *testing.T) {
	type options = autograd.ActivateOptions[float64]
	gputest.Run(t, func(c *gputest.Case) {
		for want, mistake := range map[string]func(t tape, x variable){
			"slope is -1":      func(t tape, x variable) { autograd.Activate(t, x, activation.LeakyReLU(-1), options{}) },
			"generator is nil": func(t tape, x variable) { autograd.Activate(t, x, activation.ELU(), options{Dropout: 0.5}) },
			"bias is 1x3":      func(t tape, x variable) { autograd.Activate(t, x, activation.ELU(), options{Bias: x}) },
			"part 2 is 3x1":    func(t tape, x variable) { autograd.Concat(t, 0, x, x.T()) },
			"Weight is 1x3":    func(t tape, x variable) { autograd.LayerNorm(t, x, autograd.NormOptions[float64]{Weight: x}) },
			"Variance is nil":  func(t tape, x variable) { autograd.BatchNorm(t, x, autograd.BatchNormOptions[float64]{Frozen: true}) },
			"even width":       func(t tape, x variable) { autograd.Rotary(t, x, nil, autograd.RotaryOptions{}) },
			"targets is 3x1":   func(t tape, x variable) { autograd.MeanSquaredError(t, x, x.Value().T(), autograd.LossOptions{}) },
		} {
			t := newTape(c, autograd.Options{})
			x, _ := watch(c, t, nil, 1, 3)
			mistake(t, x)
			if err := t.Err(); !errors.Is(err, handle.ErrShape) && !errors.Is(err, handle.ErrArgument) || !strings.Contains(err.Error(), want) {
				c.Errorf("got %v, want %q", err, want)
			}
		}
	})
}
