package autograd_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
)

func wantRefilled(c *gputest.Case, err error, reader string) {
	c.Helper()
	if !errors.Is(err, handle.ErrArgument) || !strings.Contains(err.Error(), "the gradient of "+reader+" reads a tensor that has been written") {
		c.Errorf("got %v, want that an operand of %s was written", err, reader)
	}
}

func TestARefilledOperandIsAnError(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		x, w := gputest.Output[float64](c, gputest.Contiguous, []float64{2, 2}, 2), input(c, []float64{1}, 1)
		dw := gputest.Output[float64](c, gputest.Contiguous, nil, 1)
		pass := func(h *handle.Handle, between func() error) error {
			t := autograd.NewTape(h, autograd.Options{})
			defer t.Close()
			y := autograd.Mul(t, autograd.Watch(t, w, dw), autograd.Const(t, x.Slice(0, 0, 1)))
			c.Must(between())
			return t.Backward(y)
		}
		refill, err := c.H.Capture(func(h *handle.Handle) error { return dense.Fill(h, x, 2) })
		c.Must(err)
		defer refill.Close()

		wantRefilled(c, pass(c.H, func() error { return x.SetSlice(c.H, []float64{2, 2}) }), "autograd.Mul")
		wantRefilled(c, pass(c.H, refill.Replay), "autograd.Mul")
		_, err = c.H.Capture(func(h *handle.Handle) error { return pass(h, func() error { return dense.Fill(h, x, 5) }) })
		wantRefilled(c, err, "autograd.Mul")

		// These write nothing that the gradient reads.
		for _, between := range []func() error{
			func() error { return x.Set(c.H, 5, 1) },
			func() error {
				r, err := c.H.Capture(func(h *handle.Handle) error { return dense.Fill(h, x, 5) })
				return errors.Join(err, r.Close())
			},
			func() error {
				if x.SetSlice(c.H, []float64{5}) == nil {
					return errors.New("a slice of the wrong length is taken")
				}
				return nil
			},
		} {
			c.Must(pass(c.H, between))
			gputest.Equal(c, dw, []float64{2})
		}
	})
}

func TestOnlyTrainingDropsOut(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		random, err := dense.NewRandom(c.H, 1)
		sparsetest.Own(c, random, err)
		values, mask, start := []float64{1, 2, 3, 4}, newMask(c, 1, 1, attention.Full()), gputest.Values(c, random.State())
		for _, options := range []autograd.Options{inference, {Eval: true}} {
			t := newTape(c, options)
			x, dx := watch(c, t, values, 1, 4)
			y := autograd.Dropout(t, x, random, 0.9)
			y = autograd.Activate(t, y, activation.ReLU(), autograd.ActivateOptions[float64]{Dropout: 0.9, Random: random})
			y = autograd.Attention(t, mask, y, y, y, attentionOptions{Dropout: 0.9, Random: random})
			gputest.Equal(c, y.Value(), values)
			if !options.Inference {
				c.Must(t.Backward(autograd.Sum(t, y)))
				gputest.Equal(c, dx, []float64{1, 1, 1, 1})
			}
		}
		gputest.Equal(c, random.State(), start)
	})
}

func TestAccumulateAddsToTheGradient(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		x, unused := input(c, []float64{1, 2}, 2), input(c, nil, 2)
		dx, other := gputest.Output[float64](c, gputest.Stepped, []float64{10, 20}, 2), gputest.Output[float64](c, gputest.Stepped, []float64{7, 7}, 2)
		c.CallAndReplay(func(h *handle.Handle) error {
			t := autograd.NewTape(h, autograd.Options{Accumulate: true})
			defer t.Close()
			v := autograd.Watch(t, x, dx)
			autograd.Watch(t, unused, other)
			return t.Backward(autograd.Add(t, autograd.Dot(t, v, v), autograd.Sum(t, v)))
		})
		gputest.Equal(c, dx, []float64{13, 25})
		gputest.Equal(c, other, []float64{7, 7})
	})
}

// The square gets dy itself three times, which must be summed elsewhere.
func TestBackwardFrom(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		x, dy := input(c, []float64{1, 2}, 2), input(c, []float64{10, 100}, 2)
		dx := gputest.Output[float64](c, gputest.Contiguous, nil, 2)
		pass := func(h *handle.Handle, dy *dense.Tensor[float64]) error {
			t := autograd.NewTape(h, autograd.Options{LossScale: 4})
			defer t.Close()
			v := autograd.Watch(t, x, dx)
			square := autograd.Mul(t, v, v)
			return autograd.BackwardFrom(t, autograd.Add(t, autograd.Add(t, square, square), square), dy)
		}
		if err := pass(c.H, dy.Slice(0, 0, 1)); !errors.Is(err, handle.ErrShape) {
			c.Errorf("with a dy of another shape the error is %v", err)
		}
		c.CallAndReplay(func(h *handle.Handle) error { return pass(h, dy) })
		gputest.Equal(c, dx, []float64{60, 1200})
	})
}
