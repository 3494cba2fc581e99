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
	"github.com/edgewise-go/edgewise/handle"
)

func TestIgnoredLabelsAndLeadingAxes(t *testing.T) {
	// The rows' softmaxes are (1/4, 3/4), undefined, (1/2, 1/2) and (4/5, 1/5).
	logits := []float64{0, math.Log(3), math.NaN(), math.Inf(1), 1, 1, math.Log(4), 0}
	first, third, fourth := math.Log(4.0/3), math.Ln2, math.Log(5)
	gputest.Run(t, func(c *gputest.Case) {
		floats := func(values []float64, shape ...int) *dense.Tensor[float32] {
			return gputest.Input[float32](c, gputest.Transposed, values, shape...)
		}
		for _, rows := range []shape{{4}, {2, 2}, {2, 1, 2}} {
			for _, test := range []struct {
				options        autograd.LossOptions
				loss, accuracy float64
				gradient       []float64
			}{
				{autograd.LossOptions{IgnoreLabels: []int32{-100}}, (first + third + fourth) / 3, 2.0 / 3, []float64{0.25 / 3, -0.25 / 3, 0, 0, -0.5 / 3, 0.5 / 3, 0.8 / 3, -0.8 / 3}},
				{autograd.LossOptions{IgnoreLabels: []int32{0, -100}}, (first + fourth) / 2, 0.5, []float64{0.125, -0.125, 0, 0, 0, 0, 0.4, -0.4}},
				{autograd.LossOptions{IgnoreLabels: []int32{0, 1, -100}}, 0, 0, make([]float64, 8)},
				{autograd.LossOptions{IgnoreLabels: []int32{-100}, Rows: indices(c, 1, 3)}, fourth, 0, []float64{0, 0, 0, 0, 0, 0, 0.8, -0.8}},
				{autograd.LossOptions{IgnoreLabels: []int32{-100}, ClassWeights: floats([]float64{2, 1}, 2)}, (first + 2*third + fourth) / 4, 0.75, []float64{0.0625, -0.0625, 0, 0, -0.25, 0.25, 0.2, -0.2}},
				{autograd.LossOptions{IgnoreLabels: []int32{-100}, Weights: floats([]float64{3, math.Inf(1), 1, 0}, rows...)}, (3*first + third) / 4, 1, []float64{0.1875, -0.1875, 0, 0, -0.125, 0.125, 0, 0}},
			} {
				all := slices.Concat(rows, shape{2})
				x, dx := gputest.Input[float64](c, gputest.Transposed, logits, all...), gputest.Output[float64](c, gputest.Contiguous, nil, all...)
				labels := gputest.Input[int32](c, gputest.Transposed, []float64{1, -100, 0, 1}, rows...)
				scores := gputest.Output[float64](c, gputest.Contiguous, nil, 2)
				c.CallAndReplay(func(h *handle.Handle) error {
					t := autograd.NewTape(h, autograd.Options{})
					defer t.Close()
					v := autograd.Watch(t, x, dx)
					loss, accuracy := autograd.CrossEntropy(t, v, labels, test.options), autograd.Accuracy(t, v, labels, test.options)
					return errors.Join(dense.Copy(h, scores.Index(0, 0), loss.Value()), dense.Copy(h, scores.Index(0, 1), accuracy.Value()), t.Backward(loss))
				})
				gputest.Expect(c, scores, gputest.Want{Values: []float64{test.loss, test.accuracy}, Terms: 8})
				gputest.Expect(c, dx, gputest.Want{Values: test.gradient, Terms: 8})
			}
		}
	})
}

func TestTargetsWithLeadingAxes(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		t := newTape(c, autograd.Options{})
		x, dx := watch(c, t, make([]float64, 8), 2, 2, 2)
		targets := gputest.Input[float64](c, gputest.Transposed, []float64{1, 0, 0, 0, 1, 1, 0, 1}, 2, 2, 2)
		binary := autograd.BinaryCrossEntropy(t, x, targets, autograd.LossOptions{})
		squared := autograd.MeanSquaredError(t, x, targets, autograd.LossOptions{Rows: indices(c, 0, 2)})
		gputest.Expect(c, binary.Value(), gputest.Want{Values: []float64{math.Ln2}, Terms: 8})
		gputest.Equal(c, squared.Value(), []float64{0.75})
		c.Must(t.Backward(squared))
		gputest.Equal(c, dx, []float64{-0.5, 0, 0, 0, -0.5, -0.5, 0, 0})
	})
}

func TestLossesRefuseWhatOnlyAReshapeWouldFit(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		labels := func(shape ...int) *dense.Tensor[int32] {
			return gputest.Input[int32](c, gputest.Contiguous, make([]float64, 6), shape...)
		}
		one := autograd.LossOptions{IgnoreLabels: []int32{1}, Weights: gputest.Input[float32](c, gputest.Contiguous, nil, 1)}
		for want, test := range map[string]struct {
			kind error
			run  func(t tape, x variable)
		}{
			"labels is 3x2, logits is 2x3x4": {handle.ErrShape, func(t tape, x variable) { autograd.CrossEntropy(t, x, labels(3, 2), autograd.LossOptions{}) }},
			"Weights is 1, logits is 6x4":    {handle.ErrShape, func(t tape, x variable) { autograd.Accuracy(t, x.Reshape(6, 4), labels(6), one) }},
			"targets is 6x4, x is 2x3x4":     {handle.ErrShape, func(t tape, x variable) { autograd.MeanSquaredError(t, x, input(c, nil, 6, 4), autograd.LossOptions{}) }},
			"takes no labels":                {handle.ErrArgument, func(t tape, x variable) { autograd.BinaryCrossEntropy(t, x, x.Value(), one) }},
			"labels: the tensor is nil":      {handle.ErrArgument, func(t tape, x variable) { autograd.CrossEntropy(t, x, nil, one) }},
		} {
			t := newTape(c, inference)
			test.run(t, autograd.Full[float64](t, 0, 2, 3, 4))
			if err := t.Err(); !errors.Is(err, test.kind) || !strings.Contains(err.Error(), want) {
				c.Errorf("got %v, want %q", err, want)
			}
		}
	})
}
