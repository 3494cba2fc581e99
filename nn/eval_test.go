package nn_test

import (
	"errors"
	"slices"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/nn"
)

func TestGoroutinesTakeGradientsOfInputsAndChangeNothing(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		m := nn.NewModel[float64](c.H, 1)
		defer m.Close()
		linear := nn.NewLinear(m, "linear", 3, 4, nn.LinearOptions{Finish: nn.Finish{Activation: activation.ELU(), Dropout: 0.5}})
		norm, drop := nn.NewBatchNorm(m, "norm", 4, nn.BatchNormOptions{}), nn.NewDropout(m, 0.5)
		loss := func(t *autograd.Tape, x *autograd.Var[float64]) *autograd.Var[float64] {
			return autograd.Sum(t, autograd.Sin(t, drop.Forward(t, norm.Forward(t, linear.Forward(t, x)))))
		}
		state := func() []float64 {
			all := gputest.Values(c, m.Random().State())
			for _, p := range m.Params() {
				if all = append(all, gputest.Values(c, p.Value)...); p.Grad != nil {
					all = append(all, gputest.Values(c, p.Grad)...)
				}
			}
			return all
		}
		x, before := gputest.Input[float64](c, gputest.Contiguous, nil, 5, 3), state()

		grads, failures := make([]*dense.Tensor[float64], 8), make([]error, 8)
		var all sync.WaitGroup
		for i := range grads {
			grads[i] = gputest.Output[float64](c, gputest.Contiguous, nil, 5, 3)
			all.Go(func() {
				t := autograd.NewTape(c.H, autograd.Options{Eval: true, InputsOnly: true})
				defer t.Close()
				failures[i] = t.Backward(loss(t, autograd.Watch(t, x, grads[i])))
			})
		}
		all.Wait()
		c.Must(errors.Join(failures...))
		if !slices.Equal(state(), before) {
			c.Error("the model has changed")
		}
		first := gputest.Values(c, grads[0])
		for _, grad := range grads {
			gputest.Equal(c, grad, first)
		}
		gputest.Gradient(c, x, first, func() float64 {
			t := autograd.NewTape(c.H, autograd.Options{Inference: true})
			defer t.Close()
			return floats.Sum(gputest.Values(c, loss(t, autograd.Const(t, x)).Value()))
		})
	})
}
