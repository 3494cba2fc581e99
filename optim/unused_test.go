package optim_test

import (
	"errors"
	"math"
	"testing"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/nn"
	"github.com/edgewise-go/edgewise/optim"
)

// scalars returns the parameters of a new model, which start at the given values.
func scalars[T dense.Float](c *gputest.Case, values ...float64) []*nn.Param[T] {
	m := nn.NewModel[T](c.H, 1)
	c.Cleanup(func() { c.Must(m.Close()) })
	for i, v := range values {
		c.Must(dense.Fill(c.H, m.NewParam(string(rune('a'+i)), nil, 1).Value, v))
	}
	return m.Params()
}

// backward takes the gradient of the sum of the parameters, times slope.
func backward[T dense.Float](h *handle.Handle, options autograd.Options, slope float64, params ...*nn.Param[T]) error {
	t := autograd.NewTape(h, options)
	defer t.Close()
	sum := params[0].Var(t)
	for _, p := range params[1:] {
		sum = autograd.Add(t, sum, p.Var(t))
	}
	return t.Backward(autograd.Scale(t, slope, sum))
}

// runner makes calls on a handle, or replays a recording of them.
type runner func(calls func(*handle.Handle) error) (run func())

func directlyAndReplayed(t *testing.T, body func(c *gputest.Case, prepare runner)) {
	gputest.Run(t, func(c *gputest.Case) {
		c.Run("directly", func(c *gputest.Case) {
			body(c, func(calls func(*handle.Handle) error) func() { return func() { c.Must(calls(c.H)) } })
		})
		c.Run("replayed", func(c *gputest.Case) {
			body(c, func(calls func(*handle.Handle) error) func() {
				r, err := c.H.Capture(calls)
				c.Must(err)
				c.Cleanup(func() { c.Must(r.Close()) })
				return func() { c.Must(r.Replay()) }
			})
		})
	})
}

func pass[T dense.Float](options autograd.Options, slope float64, params ...*nn.Param[T]) func(*handle.Handle) error {
	return func(h *handle.Handle) error { return backward(h, options, slope, params...) }
}

func TestScalingDoesNotBringAGradientBack(t *testing.T) {
	directlyAndReplayed(t, func(c *gputest.Case, prepare runner) {
		first, second, unused := scalars[float32](c, 0)[0], scalars[float32](c, 0)[0], scalars[float32](c, 0, 1)
		params := append([]*nn.Param[float32]{first, second}, unused...)
		optimizer := sgd[float32](optim.SGDOptions{Rate: 1}).on(c, group(params[:3]...), optim.Group[float32]{Params: params[3:], WeightDecay: 0.1})
		train := func(used ...*nn.Param[float32]) func() {
			return prepare(func(h *handle.Handle) error {
				err := backward(h, autograd.Options{}, 4, used...)
				for _, p := range params {
					err = errors.Join(err, dense.Scale(h, p.Grad, 0.25, p.Grad))
				}
				return errors.Join(err, optimizer.Step(h))
			})
		}
		both, one := train(first, second, unused[0]), train(first, unused[0])
		for i, step := range []func(){both, one, one, one} {
			step()
			gputest.Equal(c, first.Value, []float64{float64(-1 - i)})
			gputest.Equal(c, second.Value, []float64{-1})
			gputest.Equal(c, unused[1].Value, []float64{1})
		}
		both()
		gputest.Equal(c, second.Value, []float64{-2})
	})
}

func TestAGradientWhoseAddressIsKnownIsUsedOnce(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		p := scalars[float32](c, 0)[0]
		if _, err := p.Grad.Pointer(c.H); (err == nil) != (c.H.Backend() == handle.CUDA) {
			c.Fatal(err)
		}
		optimizer := sgd[float32](optim.SGDOptions{Rate: 1}).on(c, group(p))
		c.Must(errors.Join(backward(c.H, autograd.Options{}, 1, p), optimizer.Step(c.H), optimizer.Step(c.H)))
		gputest.Equal(c, p.Value, []float64{-1})
	})
}

func TestAnIdleModelStaysWhereItIs(t *testing.T) {
	directlyAndReplayed(t, func(c *gputest.Case, prepare runner) {
		first, second := scalars[float32](c, 0)[0], scalars[float32](c, 0)[0]
		step := prepare(sgd[float32](optim.SGDOptions{Rate: 1}).on(c, group(first, second)).Step)
		both, one := prepare(pass(autograd.Options{}, 1, first, second)), prepare(pass(autograd.Options{}, 1, first))
		for i, pass := range []func(){both, one, one, one} {
			pass()
			step()
			step()
			gputest.Equal(c, first.Value, []float64{float64(-1 - i)})
			gputest.Equal(c, second.Value, []float64{-1})
		}
	})
}

// There are more parameters than a launch takes.
func TestAnUnusedParameterKeepsItsValueAndItsMoments(t *testing.T) {
	directlyAndReplayed(t, func(c *gputest.Case, prepare runner) {
		params := scalars[float64](c, append(make([]float64, 34), 1)...)
		late, never := params[33], scalars[float64](c, 1)[0]
		o := adam[float64](optim.AdamOptions{Rate: 0.5, Epsilon: 1e-300, Clip: optim.Clip{Norm: 100}}).
			on(c, optim.Group[float64]{Params: append(params, never), WeightDecay: 0.1})
		stepOn := func(p *nn.Param[float64]) func() {
			return prepare(func(h *handle.Handle) error { return errors.Join(backward(h, autograd.Options{}, 1, p), o.Step(h)) })
		}
		usual := stepOn(params[0])
		for range 200 {
			usual()
		}
		gputest.Equal(c, params[34].Value, []float64{1})
		gputest.Equal(c, never.Value, []float64{1})
		// Adam's first step is the rate, if it corrects the bias by the parameter's own count.
		stepOn(late)()
		usual()
		gputest.Expect(c, late.Value, gputest.Want{Values: []float64{-0.5}, Magnitudes: []float64{1}, Terms: 8})
		gputest.Equal(c, o.Steps(), []float64{202})
	})
}

func TestAStepAfterAFailedBackwardMovesNothing(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		params := scalars[float32](c, 0, 0)
		o := sgd[float32](optim.SGDOptions{Rate: 1, Momentum: 0.5}).on(c, group(params...))
		c.Must(errors.Join(backward(c.H, autograd.Options{}, 1, params...), o.Step(c.H)))
		cause := errors.New("cause")
		for _, midway := range []bool{false, true} {
			t := autograd.NewTape(c.H, autograd.Options{})
			a := params[0].Var(t)
			y := autograd.Apply(t, "op", a.Shape(), func(h *handle.Handle, y *dense.Tensor[float32]) error { return dense.Fill(h, y, 0) }, a)
			autograd.Derive(y, a, func(*handle.Handle, *dense.Tensor[float32], *dense.Tensor[float32]) error { return cause })
			loss := autograd.Add(t, y, autograd.Scale(t, 3, params[1].Var(t)))
			if !midway {
				t.Fail(cause)
			}
			if err := t.Backward(loss); !errors.Is(err, cause) {
				c.Errorf("Backward gives %v", err)
			}
			c.Must(errors.Join(t.Close(), o.Step(c.H)))
			gputest.Equal(c, params[0].Value, []float64{-1})
			gputest.Equal(c, params[1].Value, []float64{-1})
			gputest.Equal(c, o.Steps(), []float64{1})
		}
	})
}

func TestAStepTakesTheSumOfSeveralPasses(t *testing.T) {
	directlyAndReplayed(t, func(c *gputest.Case, prepare runner) {
		params, adding := scalars[float32](c, 0, 0, 0), autograd.Options{Accumulate: true}
		step := prepare(sgd[float32](optim.SGDOptions{Rate: 1}).on(c, optim.Group[float32]{Params: params[:2]}, optim.Group[float32]{Params: params[2:], WeightDecay: 1}).Step)
		c.Must(dense.Fill(c.H, params[2].Value, 5))
		both, one := prepare(pass(adding, 2, params[0], params[1])), prepare(pass(adding, 3, params[0]))
		for _, run := range []func(){both, one, one, step, one, step, one, both, step} {
			run()
		}
		for i, want := range []float64{-16, -4, 5} {
			gputest.Equal(c, params[i].Value, []float64{want})
		}
	})
}

func TestAStepOnTheWrongHandleFailsTheCapture(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		p := scalars[float32](c, 0)[0]
		o := sgd[float32](optim.SGDOptions{Rate: 1}).on(c, group(p))
		for _, body := range []func(h *handle.Handle) error{
			func(h *handle.Handle) error { return errors.Join(backward(h, autograd.Options{}, 1, p), o.Step(c.H)) },
			func(h *handle.Handle) error { return errors.Join(backward(c.H, autograd.Options{}, 1, p), o.Step(h)) },
		} {
			if _, err := c.H.Capture(body); !errors.Is(err, handle.ErrArgument) {
				c.Errorf("Capture gives %v", err)
			}
		}
		gputest.Equal(c, p.Value, []float64{0})
	})
}

// The loss is near 0 and its gradient is 100, so the first scale is too large.
func TestAStepThatOverflowsIsSkippedAndLowersTheScale(t *testing.T) {
	directlyAndReplayed(t, func(c *gputest.Case, prepare runner) {
		const n = 1 << 20
		w := scalars[half.Float16](c, 0)[0]
		o := sgd[half.Float16](optim.SGDOptions{Rate: 0x1p-10}).on(c, group(w))
		step := prepare(func(h *handle.Handle) error {
			t := autograd.NewTape(h, autograd.Options{})
			defer t.Close()
			return errors.Join(t.Backward(autograd.Mean(t, autograd.Scale(t, 100, w.Var(t).Broadcast(n)))), o.Step(h))
		})
		step()
		gputest.Equal(c, w.Grad, []float64{math.Inf(1)})
		gputest.Equal(c, w.Value, []float64{0})
		step()
		gputest.Equal(c, w.Grad, []float64{100})
		gputest.Equal(c, w.Value, []float64{-100 * 0x1p-10})
		gputest.Equal(c, o.Steps(), []float64{1})
		gputest.Equal(c, o.State().Float32["loss_scale_boost"], []float64{-2 + 1.0/512})
	})
}

func TestARunThatDivergesInFloat16ShowsIt(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		w := scalars[half.Float16](c, 0)[0]
		o := sgd[half.Float16](optim.SGDOptions{}).on(c, group(w))
		for range 9 {
			gputest.Equal(c, w.Value, []float64{0})
			c.Must(errors.Join(backward(c.H, autograd.Options{}, math.NaN(), w), o.Step(c.H)))
		}
		gputest.Equal(c, w.Value, []float64{math.NaN()})
	})
}
