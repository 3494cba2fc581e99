package autograd_test

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
)

type (
	tape     = *autograd.Tape
	variable = *autograd.Var[float64]
	tensor   = *dense.Tensor[float64]
	shape    = []int
	// formula is a function of variables, to be differentiated.
	formula = func(t tape, x []variable) variable
)

var inference = autograd.Options{Inference: true}

func newTape(c *gputest.Case, options autograd.Options) tape {
	t := autograd.NewTape(c.H, options)
	c.Cleanup(func() { c.Must(t.Close()) })
	return t
}

func input(c *gputest.Case, values []float64, shape ...int) tensor {
	return gputest.Input[float64](c, gputest.Contiguous, values, shape...)
}

func indices(c *gputest.Case, values ...float64) *dense.Tensor[int32] {
	return gputest.Input[int32](c, gputest.Stepped, values, len(values))
}

// watch returns a variable of the given values, and its gradient.
func watch(c *gputest.Case, t tape, values []float64, shape ...int) (variable, tensor) {
	grad := gputest.Output[float64](c, gputest.Contiguous, nil, shape...)
	return autograd.Watch(t, input(c, values, shape...), grad), grad
}

// pattern returns the pattern with the entries (i[k], j[k]).
func pattern(c *gputest.Case, rows, cols int, i, j []int) *csr.Pattern {
	m, err := hostcsr.FromCOO[float64](rows, cols, i, j, nil)
	c.Must(err)
	a, err := csr.Upload(c.H, m)
	c.Must(err)
	c.Cleanup(func() { c.Must(a.Close()) })
	// The caches of the pattern are filled here, or a subtest would seem to leak them.
	t := autograd.NewTape(c.H, inference)
	defer t.Close()
	ones := autograd.ConstSparse(t, a)
	autograd.SpMM(t, ones, autograd.SpMM(t, ones.T(), autograd.RowSum(t, ones)))
	c.Must(t.Err())
	return a.Pattern()
}

// differentiate checks the shape of f's result, and its gradient for random inputs
// of the given shapes, as a subtest.
func differentiate(c *gputest.Case, name string, f formula, result shape, shapes ...shape) {
	c.Run(name, func(c *gputest.Case) {
		p := newProblem(c, f, result, shapes)
		c.CallAndReplay(func(h *handle.Handle) error { return p.backward(h, 1, all) })
		p.check(c)
	})
}

// problem is the gradient of a random weighted sum of a formula's result.
type problem struct {
	f             formula
	inputs, grads []tensor
	weights       tensor
}

func newProblem(c *gputest.Case, f formula, result shape, shapes []shape) problem {
	p := problem{f: f, weights: input(c, nil, result...)}
	for _, s := range shapes {
		p.inputs = append(p.inputs, gputest.Input[float64](c, gputest.Padded, nil, s...))
		p.grads = append(p.grads, gputest.Output[float64](c, gputest.OddPitch, nil, s...))
	}
	return p
}

const all = -1

// backward differentiates the sum of several uses of the formula, for all inputs
// or only one.
func (p problem) backward(h *handle.Handle, uses, only int) error {
	t := autograd.NewTape(h, autograd.Options{})
	defer t.Close()
	var x []variable
	for i, value := range p.inputs {
		if only == all || only == i {
			x = append(x, autograd.Watch(t, value, p.grads[i]))
		} else {
			x = append(x, autograd.Const(t, value))
		}
		// Results, unlike inputs, are freed unless a gradient says that it reads them.
		if only != all {
			x[i] = autograd.Scale(t, 1, x[i])
		}
	}
	y := p.f(t, x)
	for range uses - 1 {
		y = autograd.Add(t, y, p.f(t, x))
	}
	return t.Backward(autograd.Sum(t, autograd.Mul(t, y, autograd.Const(t, p.weights))))
}

func (p problem) forward(c *gputest.Case) []float64 {
	t := autograd.NewTape(c.H, autograd.Options{})
	defer t.Close()
	var x []variable
	for _, value := range p.inputs {
		x = append(x, autograd.Const(t, value))
	}
	y := p.f(t, x)
	if c.Must(t.Err()); !slices.Equal(y.Shape(), p.weights.Shape()) {
		c.Fatalf("the result has the shape %v, want %v", y.Shape(), p.weights.Shape())
	}
	values, err := y.Value().ToSlice(c.H)
	c.Must(err)
	return values
}

// check holds the gradients against finite differences, and against those that
// come of using the formula twice.
func (p problem) check(c *gputest.Case) {
	weights := gputest.Values(c, p.weights)
	for i, x := range p.inputs {
		grad := gputest.Values(c, p.grads[i])
		if !testing.Short() || c.H.Backend() == handle.CPU { // They take many launches.
			gputest.Gradient(c, x, grad, func() float64 { return floats.Dot(weights, p.forward(c)) })
		}
		c.Must(p.backward(c.H, 2, i))
		floats.Scale(2, grad)
		if twice := gputest.Values(c, p.grads[i]); !floats.EqualApprox(twice, grad, 1e-6) {
			c.Errorf("two uses give input %d the gradient %v, want %v", i, twice, grad)
		}
	}
}
