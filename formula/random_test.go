package formula_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/formula"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/kernel/expr"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/testing/jittest"
)

func TestRandomFormulasAgreeWithPlainGoAndFiniteDifferences(t *testing.T) {
	random, checked, rough := rand.New(rand.NewPCG(1, 2)), 0, 0
	for seed := range 600 {
		text, plain := jittest.Random(uint64(seed), 1+seed%8, 1+seed%13)
		f := formula.MustParse(text)
		args := make([]float64, len(f.Params()))
		for i := range args {
			args[i] = 2*random.Float64() - 1
		}
		value, derivatives, err := f.Eval(args...)
		if want := plain(args...); err != nil || !near(value, want, 1e-11) {
			t.Fatalf("%s at %v gives %v (%v), want %v", text, args, value, err, want)
		}
		for i, got := range derivatives {
			slope := func(step float64) float64 {
				above, below := slices.Clone(args), slices.Clone(args)
				above[i], below[i] = args[i]+step, args[i]-step
				return (plain(above...) - plain(below...)) / (2 * step)
			}
			if checked++; !near(slope(1e-6), slope(1e-5), 1e-6) { // across a kink
				rough++
			} else if !near(got, slope(1e-6), 1e-6) {
				t.Fatalf("%s at %v has the derivative %v by parameter %d, want %v", text, args, got, i, slope(1e-6))
			}
		}
	}
	if rough*100 > checked {
		t.Errorf("%d of %d derivatives could not be checked", rough, checked)
	}
}

func near(got, want, tolerance float64) bool {
	return math.Abs(got-want) <= tolerance*(1+math.Abs(want))
}

func TestRandomFormulasOnDevices(t *testing.T) {
	gputest.RunFloats(t, onDevice[float32], onDevice[float64], onDevice[half.Float16], onDevice[half.BFloat16])
}

func onDevice[T dense.Float](c *gputest.Case) {
	const rows, width = 5, 24
	epsilon, layouts := 0x1p-24, gputest.Layouts()
	if num.TypeOf[T]() == num.Float64 {
		epsilon = 0x1p-53
	}
	for seed := range 24 {
		if testing.Short() && seed%4 != int(num.TypeOf[T]())%4 {
			continue
		}
		c.Run(fmt.Sprint(seed), func(c *gputest.Case) {
			text, plain := jittest.Random(uint64(seed), 1+seed*3%8, 2+seed%9)
			f := formula.MustParse(text)
			var operands, grads []*dense.Tensor[T]
			var values [][]float64
			for i := range f.Params() {
				layout := layouts[seed%2*(seed+i)%len(layouts)]
				operands = append(operands, gputest.Input[T](c, layout, nil, rows, width))
				grads, values = append(grads, gputest.Output[T](c, layout, nil, rows, width)), append(values, gputest.Values(c, operands[i]))
			}
			y, weights := gputest.Output[T](c, gputest.Padded, nil, rows, width), gputest.Input[T](c, gputest.Contiguous, nil, rows, width)
			c.CallAndReplay(func(h *handle.Handle) error { return differentiate(h, y, f, operands, grads, weights) })

			function, wants := (*expr.Function)(f), make([]gputest.Want, 1+len(grads))
			for at, weight := range gputest.Values(c, weights) {
				var args []float64
				for _, v := range values {
					args = append(args, v[at])
				}
				gradient := function.Gradient(0xff)
				exact := append([]float64{plain(args...)}, gradient.Eval(append(args, weight)...)...)
				slack := append(jittest.Slack(function.Value(), epsilon, args...), jittest.Slack(gradient, epsilon, append(args, weight)...)...)
				slack[0] += 1e-14 // of the plain evaluator
				for i := range wants {
					wants[i].Values, wants[i].Slack = append(wants[i].Values, exact[i]), append(wants[i].Slack, 2*slack[i])
				}
			}
			for i, got := range append([]*dense.Tensor[T]{y}, grads...) {
				gputest.Expect(c, got, wants[i])
			}
			if c.Failed() {
				c.Log(text)
			}
		})
	}
}

// differentiate sets y = f(operands), and grads to the gradients of Σ weights·y.
func differentiate[T dense.Float](h *handle.Handle, y *dense.Tensor[T], f *formula.Formula, operands, grads []*dense.Tensor[T], weights *dense.Tensor[T]) error {
	t := autograd.NewTape(h, autograd.Options{LossScale: 1})
	defer t.Close()
	var x []*autograd.Var[T]
	for i, operand := range operands {
		x = append(x, autograd.Watch(t, operand, grads[i]))
	}
	result := autograd.Map(t, f, x...)
	t.Fail(dense.Copy(h, y, result.Value()))
	return t.Backward(autograd.Sum(t, autograd.Mul(t, result, autograd.Const(t, weights))))
}
