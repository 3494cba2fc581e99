package autograd_test

import (
	"fmt"
	"math"
	"strings"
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
			{"Abs", shape{2, 3, 2}, autograd.Abs[float64]},
			{"Exp", shape{2, 3, 2}, autograd.Exp[float64]},
			{"Sin", shape{2, 3, 2}, autograd.Sin[float64]},
			{"Cos", shape{2, 3, 2}, autograd.Cos[float64]},
			{"Sqrt", shape{2, 3, 2}, func(t tape, x variable) variable { return autograd.Sqrt(t, autograd.Exp(t, x)) }},
			{"Log", shape{2, 3, 2}, func(t tape, x variable) variable { return autograd.Log(t, autograd.Cos(t, x)) }},
			{"Clamp", shape{2, 3, 2}, func(t tape, x variable) variable { return autograd.Clamp(t, x, -0.3, 0.4) }},
			{"Mean", shape{3}, func(t tape, x variable) variable { return autograd.Mean(t, x, -1, 0) }},
			{"Max", shape{2, 2}, func(t tape, x variable) variable { return autograd.Max(t, x, -2) }},
			{"Max of a vector", nil, func(t tape, x variable) variable { return autograd.Max(t, x.Reshape(-1), 0) }},
			{"Max of nothing", shape{2, 2}, func(t tape, x variable) variable { return autograd.Max(t, x.Slice(1, 0, 0), 1) }},
			{"LogSoftmax", shape{2, 3, 2}, func(t tape, x variable) variable { return autograd.LogSoftmax(t, x, 1) }},
			{"Softmax", shape{2, 3, 2}, func(t tape, x variable) variable { return autograd.Softmax(t, x, -2) }},
			{"MulColumns", shape{2, 3, 2}, func(t tape, x variable) variable { return autograd.MulColumns(t, x, []float64{1, 2, -3, 4}) }},
			{"CombineColumns", shape{2, 2}, func(t tape, x variable) variable { return autograd.CombineColumns(t, x.T(), []float64{1, 2, -3}) }},
			{"Resize up", shape{2, 3, 5}, func(t tape, x variable) variable { return autograd.Resize(t, x, -1, 5) }},
			{"Resize down", shape{2, 1, 2}, func(t tape, x variable) variable { return autograd.Resize(t, x, 1, 1) }},
			{"FromDiagonal", shape{2, 3, 2, 2}, autograd.FromDiagonal[float64]},
			{"Diagonal", shape{2, 2}, func(_ tape, x variable) variable { return x.Diagonal() }},
			{"Strided", shape{3, 2}, func(t tape, x variable) variable {
				return autograd.Convert[float64](t, x).Index(0, 1).Strided(1, shape{3, 2}, shape{1, 2})
			}},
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

func TestSelect(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		differentiate(c, "the larger", func(t tape, x []variable) variable {
			return autograd.Select(t, autograd.Compare(t, x[0], dense.Greater, x[1]), x[0], x[1])
		}, shape{4, 3}, shape{4, 1}, shape{3})
	})
}

func TestUpdateDifferences(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, q := range []int{0, 2} {
			differentiate(c, fmt.Sprint(q), func(t tape, x []variable) variable {
				return autograd.UpdateDifferences(t, x[0], x[1], q)
			}, shape{2, 2, 6}, shape{2, 2, 6}, shape{2})
		}
	})
}

func TestIndexing(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for name, test := range map[string]struct {
			index        *dense.Tensor[int32]
			axis         int
			table, items shape
		}{
			"rows":     {indices(c, 2, 0, 2, 2), 0, shape{3, 2}, shape{4, 2}},
			"columns":  {indices(c, 1, 1), -1, shape{2, 3}, shape{2, 2}},
			"elements": {indices(c, 2, 2, 0, 1).Reshape(2, 2), 1, shape{2, 3}, shape{2, 2}},
			"none":     {indices(c), 0, shape{3, 2}, shape{0, 2}},
		} {
			gather := func(t tape, x []variable) variable { return autograd.Gather(t, x[0], test.axis, test.index) }
			scatter := func(t tape, x []variable) variable { return autograd.Scatter(t, x[0], test.axis, test.index, x[1]) }
			add := func(t tape, x []variable) variable { return autograd.ScatterAdd(t, x[0], test.axis, test.index, x[1]) }
			differentiate(c, "Gather "+name, gather, test.items, test.table)
			differentiate(c, "Scatter "+name, scatter, test.table, test.table, test.items)
			differentiate(c, "ScatterAdd "+name, add, test.table, test.table, test.items)
			if name == "elements" {
				differentiate(c, "Gather from a broadcast", gather, test.items, shape{1, 3})
				differentiate(c, "Scatter of a broadcast", scatter, test.table, test.table, shape{2})
				differentiate(c, "ScatterAdd of a broadcast", add, test.table, test.table, shape{})
			}
		}
	})
}

func TestGradientsAtKinks(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for name, test := range map[string]struct {
			op           func(t tape, x variable) variable
			values, want []float64
		}{
			"Abs":   {autograd.Abs[float64], []float64{-2, 0, 3}, []float64{-1, 0, 1}},
			"Clamp": {func(t tape, x variable) variable { return autograd.Clamp(t, x, 0, 1) }, []float64{0, 1, 2}, []float64{1, 1, 0}},
			"Max":   {func(t tape, x variable) variable { return autograd.Max(t, x, 0) }, []float64{1, 5, 5}, []float64{0, 1, 0}},
			"masked softmax": {func(t tape, x variable) variable { return autograd.Softmax(t, x, 0).Index(0, 0) },
				[]float64{math.Inf(-1), math.Inf(-1), math.Inf(-1)}, []float64{0, 0, 0}},
		} {
			c.Run(name, func(c *gputest.Case) {
				t := newTape(c, autograd.Options{})
				x, dx := watch(c, t, test.values, 3)
				c.Must(t.Backward(autograd.Sum(t, test.op(t, x))))
				gputest.Equal(c, dx, test.want)
			})
		}
	})
}

func TestSoftmaxGradientInAHalf(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		x := gputest.Input[half.BFloat16](c, gputest.Transposed, []float64{3, 3, -1, -1}, 2, 2)
		dx := gputest.Output[half.BFloat16](c, gputest.Padded, nil, 2, 2)
		t := newTape(c, autograd.Options{})
		c.Must(t.Backward(autograd.Sum(t, autograd.Softmax(t, autograd.Watch(t, x, dx), 1).Diagonal())))
		gputest.Equal(c, dx, []float64{0.25, -0.25, -0.25, 0.25})
	})
}

func TestRefusedDenseOperations(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		index := indices(c, 0)
		for name, op := range map[string]func(t tape, x variable) variable{
			"autograd.Gather":            func(t tape, x variable) variable { return autograd.Gather(t, x, 2, index) },
			"autograd.Scatter":           func(t tape, x variable) variable { return autograd.Scatter(t, x, 0, nil, x) },
			"autograd.ScatterAdd":        func(t tape, x variable) variable { return autograd.ScatterAdd(t, x, -3, index, x) },
			"autograd.Max":               func(t tape, x variable) variable { return autograd.Max(t, x, 2) },
			"autograd.Softmax":           func(t tape, x variable) variable { return autograd.Softmax(t, x, 2) },
			"autograd.Resize":            func(t tape, x variable) variable { return autograd.Resize(t, x, 2, 1) },
			"autograd.MulColumns":        func(t tape, x variable) variable { return autograd.MulColumns(t, x, []float64{1}) },
			"autograd.CombineColumns":    func(t tape, x variable) variable { return autograd.CombineColumns(t, x, nil) },
			"autograd.UpdateDifferences": func(t tape, x variable) variable { return autograd.UpdateDifferences(t, x, x, 1) },
			"autograd.FromDiagonal":      func(t tape, x variable) variable { return autograd.FromDiagonal(t, autograd.Sum(t, x)) },
			"Var.Strided":                func(_ tape, x variable) variable { return x.Strided(0, shape{7}, shape{1}) },
		} {
			t := newTape(c, autograd.Options{})
			x, _ := watch(c, t, nil, 2, 3)
			if y := op(t, x); y != nil || op(t, y) != nil || !strings.HasPrefix(fmt.Sprint(t.Err()), name+":") {
				c.Errorf("%s gave the error %v", name, t.Err())
			}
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
		t := newTape(c, autograd.Options{})
		for range 2 {
			c.Must(dense.Dropout(c.H, want, x, generators[0], 0.4))
			gputest.Equal(c, autograd.Dropout(t, autograd.Const(t, x), generators[1], 0.4).Value(), gputest.Values(c, want))
		}
	})
}
