package autograd_test

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/num"
)

// roundoff is the relative error of one rounding to each type.
var roundoff = map[num.Type]float64{num.Float64: 0x1p-53, num.Float32: 0x1p-24, num.Float16: 0x1p-11, num.BFloat16: 0x1p-8}

// runFormula runs op on random inputs, and differentiates the sum of its result under
// random weights. Prepare, unless nil, precedes each run.
func runFormula[T dense.Float](c *gputest.Case, layout gputest.Layout, result shape, shapes []shape, prepare func(h *handle.Handle) error,
	op func(t tape, x []*autograd.Var[T]) *autograd.Var[T]) (values [][]float64, weights []float64, y *dense.Tensor[T], grads []*dense.Tensor[T]) {
	var inputs []*dense.Tensor[T]
	for i, s := range shapes {
		inputs, grads = append(inputs, gputest.Input[T](c, layout, nil, s...)), append(grads, gputest.Output[T](c, layout, nil, s...))
		values = append(values, gputest.Values(c, inputs[i]))
	}
	y, dy := gputest.Output[T](c, layout, nil, result...), gputest.Input[T](c, layout, nil, result...)
	c.CallAndReplay(func(h *handle.Handle) error {
		t := autograd.NewTape(h, autograd.Options{})
		defer t.Close()
		if prepare != nil {
			t.Fail(prepare(h))
		}
		var x []*autograd.Var[T]
		for i := range inputs {
			x = append(x, autograd.Watch(t, inputs[i], grads[i]))
		}
		out := op(t, x)
		t.Fail(dense.Copy(h, y, out.Value()))
		return t.Backward(autograd.Sum(t, autograd.Mul(t, out, autograd.Const(t, dy))))
	})
	return values, gputest.Values(c, dy), y, grads
}

// matchFormula holds op against a formula in float64, and its gradients against
// that formula's finite differences.
func matchFormula[T dense.Float](c *gputest.Case, layout gputest.Layout, result shape, shapes []shape, prepare func(h *handle.Handle) error,
	op func(t tape, x []*autograd.Var[T]) *autograd.Var[T], exact func(x [][]float64) []float64) {
	values, weights, y, grads := runFormula(c, layout, result, shapes, prepare, op)
	want := exact(values)
	gputest.Expect(c, y, gputest.Want{Values: want, Magnitudes: slices.Repeat([]float64{1 + floats.Norm(want, math.Inf(1))}, len(want)), Terms: 64})

	const step = 1e-7
	for i, x := range values {
		got := gputest.Values(c, grads[i])
		// Each term of a gradient may inherit a few roundings from a stored result.
		terms := max(float64(len(want))/float64(max(len(x), 1)), 1)
		for k := 0; k < len(x); k += 1 + len(x)/5 {
			own := x[k]
			drop := func(by float64) float64 {
				x[k] = own - by
				below := exact(values)
				x[k] = own
				return floats.Dot(floats.SubTo(below, want, below), weights)
			}
			// From the left, as the gradient at a kink is: half-precision inputs often cancel their bias exactly.
			slope := (4*drop(step) - drop(2*step)) / (2 * step)
			bound := (1e-6 + 4*roundoff[num.TypeOf[T]()]) * (math.Abs(slope) + math.Sqrt(terms))
			if near := math.Abs(got[k]-slope) <= bound; !near {
				c.Errorf("element %d of input %d has the gradient %v, want %v", k, i, got[k], slope)
			}
		}
	}
}

// tabulate returns f of 0, 1, … n−1.
func tabulate(n int, f func(i int) float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = f(i)
	}
	return values
}
