package autograd_test

import (
	"fmt"
	"testing"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	formulas "github.com/edgewise-go/edgewise/formula"
	"github.com/edgewise-go/edgewise/gputest"
)

var gated = formulas.MustParse(`func(a, b, c) { g := exp(-b*b); return g*sin(a) + (1-g)*c }`)

func TestMapSumsTheGradientsOfWhatItBroadcasts(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		mapped := func(t tape, x []variable) variable { return autograd.Map(t, gated, x...) }
		for _, s := range [][]shape{
			{{5, 6}, {5, 6}, {5, 6}, {5, 6}},
			{{5, 6}, {5, 6}, {6}, {5, 1}},
			{{7, 3}, {}, {7, 1}, {1, 3}},
			{{9}, {9}, {}, {1}},
			{{2, 3, 4}, {2, 1, 4}, {3, 1}, {2, 3, 4}},
			{{0, 3}, {0, 3}, {3}, {}},
		} {
			differentiate(c, fmt.Sprint(s), mapped, s[0], s[1:]...)
		}
		for _, result := range []shape{{}, {6}, {5, 1}, {2, 5, 1}} {
			summed := func(t tape, x []variable) variable { return autograd.MapSum(t, result, gated, x...) }
			differentiate(c, fmt.Sprint("sum to ", result), summed, result, shape{5, 6}, shape{6}, shape{})
		}
		thrice := func(t tape, x []variable) variable { return autograd.Map(t, gated, x[0], x[0], x[0]) }
		differentiate(c, "one variable three times", thrice, shape{4}, shape{4})
		differentiate(c, "Log1p", func(t tape, x []variable) variable { return autograd.Log1p(t, autograd.Abs(t, x[0])) }, shape{4}, shape{4})
	})
}

func TestMapNoticesARefilledOperand(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		t := newTape(c, autograd.Options{})
		w, grad := watch(c, t, []float64{3})
		x := gputest.Output[float64](c, gputest.Contiguous, []float64{2})
		y := autograd.Map(t, formulas.MustParse(`func(w, x) { return w*x }`), w, autograd.Const(t, x))
		c.Must(dense.Fill(c.H, x, 5))
		if err := t.Backward(y); err == nil {
			gputest.Equal(c, grad, []float64{2})
		}
	})
}
