package autograd_test

import (
	"fmt"
	"testing"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
)

func TestMatMul(t *testing.T) {
	product := func(t tape, x []variable) variable { return autograd.MatMul(t, x[0], x[1]) }
	gputest.Run(t, func(c *gputest.Case) {
		differentiate(c, "plain", product, shape{2, 4}, shape{2, 3}, shape{3, 4})
		differentiate(c, "shared right", product, shape{2, 1, 2}, shape{2, 1, 3}, shape{3, 2})
		differentiate(c, "both broadcast", product, shape{2, 3, 1, 2}, shape{2, 1, 1, 2}, shape{3, 2, 2})
		differentiate(c, "no rows", product, shape{0, 2}, shape{0, 3}, shape{3, 2})
		differentiate(c, "with itself", func(t tape, x []variable) variable {
			return autograd.MatMul(t, x[0].T(), x[0])
		}, shape{3, 3}, shape{2, 3})
	})
}

func TestBinary(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		two := input(c, []float64{2})
		for name, op := range map[string]func(t tape, a, b variable) variable{
			"Add": autograd.Add[float64],
			"Sub": autograd.Sub[float64],
			"Mul": autograd.Mul[float64],
			"Div": func(t tape, a, b variable) variable {
				return autograd.Div(t, a, autograd.Add(t, b, autograd.Const(t, two)))
			},
			"AddScaled": func(t tape, a, b variable) variable { return autograd.AddScaled(t, -3, a, 0.5, b) },
		} {
			for _, s := range [][3]shape{{{2, 2}, {2, 2}, {2, 2}}, {{2, 3}, {2, 1}, {3}}, {{1, 2}, {}, {1, 2}}, {{1, 2}, {1, 2}, {2}}} {
				differentiate(c, fmt.Sprint(name, s[1:]), func(t tape, x []variable) variable { return op(t, x[0], x[1]) }, s[0], s[1], s[2])
			}
			differentiate(c, name+" with itself", func(t tape, x []variable) variable { return op(t, x[0], x[0]) }, shape{3}, shape{3})
		}
	})
}

func TestUnary(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, test := range []struct {
			name   string
			result shape
			op     func(t tape, x variable) variable
		}{
			{"Scale", shape{2, 3, 2}, func(t tape, x variable) variable { return autograd.Scale(t, -2.5, x) }},
			{"ReLU", shape{2, 3, 2}, autograd.ReLU[float64]},
			{"Convert", shape{2, 3, 2}, autograd.Convert[float64, float64]},
			{"Sum", nil, func(t tape, x variable) variable { return autograd.Sum(t, x) }},
			{"Sum of one axis", shape{2, 2}, func(t tape, x variable) variable { return autograd.Sum(t, x, 1) }},
			{"Sum of two axes", shape{3}, func(t tape, x variable) variable { return autograd.Sum(t, x, -1, 0) }},
			{"Sum of a sum", shape{2}, func(t tape, x variable) variable { return autograd.Sum(t, autograd.Sum(t, x, 1).T(), 0) }},
			{"T", shape{2, 2, 3}, func(_ tape, x variable) variable { return x.T() }},
			{"Permute", shape{3, 2, 2}, func(_ tape, x variable) variable { return x.Permute(1, -1, 0) }},
			{"Reshape", shape{6, 2}, func(_ tape, x variable) variable { return x.Reshape(-1, 2) }},
			{"Reshape that copies", shape{3, 4}, func(_ tape, x variable) variable { return x.T().Reshape(3, 4) }},
			{"Reshape whose gradient copies", shape{3, 2}, func(t tape, x variable) variable {
				return autograd.Sum(t, autograd.Convert[float64](t, x).Reshape(2, 2, 3), 0).T()
			}},
			{"Slice", shape{2, 2, 2}, func(_ tape, x variable) variable { return x.Slice(1, 1, 3) }},
			{"Index", shape{2, 3}, func(_ tape, x variable) variable { return x.Index(-1, 1) }},
			{"Step", shape{2, 2, 2}, func(_ tape, x variable) variable { return x.Step(1, 2) }},
			{"Broadcast", shape{2, 2, 3, 2}, func(_ tape, x variable) variable { return x.Slice(1, 0, 1).Broadcast(2, 2, 3, 2) }},
			{"overlapping slices", shape{2, 2, 2}, func(t tape, x variable) variable {
				return autograd.Mul(t, x.Slice(1, 0, 2), x.Slice(1, 1, 3))
			}},
			{"residual", shape{2, 3, 2}, func(t tape, x variable) variable {
				// Both operands of the sum share one gradient, and each gets more later.
				a, b := autograd.Scale(t, 2, x), autograd.Scale(t, 3, x)
				more := autograd.Sub(t, autograd.Scale(t, 5, a), autograd.Scale(t, 7, b))
				return autograd.Mul(t, more, autograd.Add(t, a, b))
			}},
			{"Dropout", shape{2, 2, 3}, func(t tape, x variable) variable {
				r, err := dense.NewRandom(t.Handle(), 1)
				t.Fail(err)
				defer r.Close()
				return autograd.Dropout(t, autograd.Dropout(t, x, r, 0.3).T(), r, 0.2)
			}},
		} {
			differentiate(c, test.name, func(t tape, x []variable) variable { return test.op(t, x[0]) }, test.result, shape{2, 3, 2})
		}
	})
}

func TestTypesMix(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		x := gputest.Input[float32](c, gputest.Contiguous, []float64{1 + 0x1p-10, -3, 0, 2.5}, 4)
		dx := gputest.Output[float32](c, gputest.Stepped, nil, 4)
		c.CallAndReplay(func(h *handle.Handle) error {
			t := autograd.NewTape(h, autograd.Options{})
			defer t.Close()
			v := autograd.Watch(t, x, dx)
			narrow := autograd.Convert[half.BFloat16](t, v)
			square := autograd.Convert[float64](t, autograd.Mul(t, narrow, autograd.ReLU(t, narrow)))
			whole := autograd.Convert[float64](t, autograd.Convert[int32](t, v))
			return t.Backward(autograd.Sum(t, autograd.Add(t, square, whole)))
		})
		gputest.Equal(c, dx, []float64{2, 0, 0, 5})
	})
}

func TestDropoutMatchesDense(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		var generators [2]*dense.Random
		for i := range generators {
			r, err := dense.NewRandom(c.H, 7)
			c.Must(err)
			defer r.Close()
			generators[i] = r
		}
		x, want := input(c, nil, 50), gputest.Output[float64](c, gputest.Contiguous, nil, 50)
		t := newTape(c, inference)
		for range 2 {
			c.Must(dense.Dropout(c.H, want, x, generators[0], 0.4))
			gputest.Equal(c, autograd.Dropout(t, autograd.Const(t, x), generators[1], 0.4).Value(), gputest.Values(c, want))
		}
	})
}
