package autograd_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
)

func TestAScopeFreesWhatNothingNeeds(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		const n, bytes = 1024, 8 * 1024
		for _, test := range []struct {
			options autograd.Options
			held    int64
		}{{inference, 3}, {autograd.Options{}, 4}} { // The gradient of Log reads its operand.
			t := newTape(c, test.options)
			x, dx := watch(c, t, nil, n)
			base := c.H.Memory().InUse
			outer := autograd.Scale(t, 2, x)
			var step, kept variable
			y := autograd.Scope(t, func() variable {
				step, kept = autograd.Scale(t, 3, outer), autograd.Scale(t, 4, x)
				kept.Keep()
				shifted := autograd.Scope(t, func() variable { return autograd.Add(t, step, autograd.Full[float64](t, 100)) })
				return autograd.Log(t, shifted).Reshape(2, -1)
			})
			if got := (c.H.Memory().InUse - base) / bytes; got != test.held {
				c.Errorf("%d results are held, want %d", got, test.held)
			}
			loss := autograd.Sum(t, y)
			autograd.Add(t, outer, kept)
			if c.Must(t.Err()); !test.options.Inference {
				want := gputest.Values(c, x.Value())
				for i, v := range want {
					want[i] = 6 / (6*v + 100)
				}
				c.Must(t.Backward(loss))
				gputest.Expect(c, dx, gputest.Want{Values: want, Terms: 4})
			}
			if autograd.Abs(t, step); !errors.Is(t.Err(), handle.ErrClosed) {
				c.Errorf("using a step after its scope gives %v", t.Err())
			}
		}
	})
}

func TestConstantsOfATapeServeEveryReplay(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		x, dx := input(c, []float64{1, 2, 3}, 3), gputest.Output[float64](c, gputest.Contiguous, nil, 3)
		c.CallAndReplay(func(h *handle.Handle) error {
			t := autograd.NewTape(h, autograd.Options{})
			defer t.Close()
			rows, targets := []int32{2, 0, 2}, []float64{0, 5, 3}
			loss := autograd.Scope(t, func() variable {
				picked := autograd.Gather(t, autograd.Watch(t, x, dx), 0, autograd.Indices(t, rows))
				y := autograd.Mul(t, picked, autograd.Full[float64](t, 3))
				return autograd.MeanSquaredError(t, y, autograd.FromSlice(t, targets, 3).Value(), autograd.LossOptions{})
			})
			clear(rows)
			clear(targets)
			return t.Backward(loss)
		})
		gputest.Expect(c, dx, gputest.Want{Values: []float64{-4, 0, 30}, Terms: 4})

		t := newTape(c, inference)
		if autograd.FromSlice(t, []float64{1, 2}, 3) != nil || !errors.Is(t.Err(), handle.ErrShape) {
			c.Errorf("too few elements give %v", t.Err())
		}
	})
}

func TestShortActivations(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		t := newTape(c, inference)
		v := math.Log(3)
		x := autograd.FromSlice(t, []float64{v, -v}, 2)
		gputest.Expect(c, autograd.Sigmoid(t, x).Value(), gputest.Want{Values: []float64{0.75, 0.25}, Terms: 4})
		gputest.Expect(c, autograd.Tanh(t, x).Value(), gputest.Want{Values: []float64{0.8, -0.8}, Terms: 4})
		gputest.Expect(c, autograd.SiLU(t, x).Value(), gputest.Want{Values: []float64{0.75 * v, -0.25 * v}, Terms: 4})
	})
}

func TestDeriveRefusesAShapeThatIsNoBroadcast(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, to := range []shape{{3, 2}, {6}, {}, {1, 1, 1, 1, 1, 1, 1, 2, 3}} {
			for _, derive := range []func(y, x variable){
				func(y, x variable) {
					autograd.DeriveBroadcast(y, x, to, func(*handle.Handle, tensor, tensor) error { return nil })
				},
				func(y, x variable) {
					autograd.DeriveAdding(y, x, to, func(*handle.Handle, tensor, tensor, float64) error { return nil })
				},
				func(y, x variable) {
					autograd.DeriveJoint(y, []autograd.Input[float64]{{Var: x}, {Var: x, Shape: to}}, func(*handle.Handle, []*dense.Tensor[float64], tensor) error { return nil })
				},
			} {
				t := newTape(c, autograd.Options{})
				x, _ := watch(c, t, nil, 2, 3)
				derive(autograd.Full[float64](t, 0, 2, 3), x)
				if err := t.Err(); !errors.Is(err, handle.ErrShape) || !strings.Contains(err.Error(), "2x3 does not broadcast") {
					c.Errorf("%v gives %v", to, err)
				}
			}
		}
	})
}
