package autograd_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/csr"
	formulas "github.com/edgewise-go/edgewise/formula"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/spmm"
)

var gatedMessage = formulas.MustParse(`func(w, target, source, edge) { return w * sigmoid(target + edge) * source }`)

func TestMessageGradients(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		p := pattern(c, 4, 3, []int{0, 0, 0, 2, 3, 3}, []int{0, 1, 2, 1, 0, 2})
		of := func(r spmm.Reduction, p *csr.Pattern) formula {
			return func(t tape, x []variable) variable {
				return autograd.Message(t, r, p, gatedMessage, autograd.OnEdges(x[0]), autograd.OnTargets(x[1]), autograd.OnSources(x[2]), autograd.OnEdges(x[3]))
			}
		}
		for _, r := range []spmm.Reduction{spmm.Sum, spmm.Mean, spmm.Max, spmm.Min} {
			differentiate(c, fmt.Sprint(r), of(r, p), shape{4, 2}, shape{6}, shape{4, 2}, shape{3, 2}, shape{6, 2})
		}
		differentiate(c, "transposed, with items", of(spmm.Max, p.T()), shape{2, 3, 3, 2}, shape{3, 6, 1}, shape{3}, shape{2, 1, 4, 2}, shape{6, 2})
		differentiate(c, "edges that two reductions share", func(t tape, x []variable) variable {
			operands := []variable{autograd.Full[float64](t, 2, 6), x[0], x[1], x[2]}
			return autograd.Add(t, of(spmm.Mean, p)(t, operands), of(spmm.Min, p)(t, operands))
		}, shape{4, 2}, shape{4, 2}, shape{3, 2}, shape{6, 2})
		differentiate(c, "one variable twice, and a scalar", func(t tape, x []variable) variable {
			return of(spmm.Mean, p)(t, []variable{x[0].Broadcast(6), x[1], x[1].Slice(0, 0, 3), x[0].Broadcast(6, 2)})
		}, shape{4, 2}, shape{1}, shape{4, 2})
	})
}

// The gradient on the targets comes from derivatives that the forward pass has summed.
func TestATargetWithoutMessagesGetsNoGradient(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		p, t := pattern(c, 2, 2, []int{0, 0}, []int{0, 1}), newTape(c, autograd.Options{})
		x, dx := watch(c, t, []float64{2, 3}, 2, 1)
		y := autograd.Message(t, spmm.Mean, p, formulas.MustParse(`func(a, b) { return a*b }`), autograd.OnTargets(x), autograd.OnSources(x.Detach()))
		c.Must(autograd.BackwardFrom(t, y, input(c, []float64{4, math.NaN()}, 2, 1)))
		gputest.Equal(c, dx, []float64{10, 0})
	})
}

func TestMessageKeepsItsPattern(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		m, err := hostcsr.FromCOO[float64](1, 2, []int{0}, []int{1}, nil)
		c.Must(err)
		a, err := csr.Upload(c.H, m)
		c.Must(err)
		t := newTape(c, autograd.Options{})
		x, dx := watch(c, t, []float64{2, 3}, 2)
		y := autograd.Message(t, spmm.Sum, a.Pattern(), formulas.MustParse(`func(x) { return x*x }`), autograd.OnSources(x))
		c.Must(errors.Join(a.Close(), t.Backward(autograd.Sum(t, y))))
		gputest.Equal(c, dx, []float64{0, 6})
	})
}

func TestMessageRefusals(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		p, add := pattern(c, 2, 3, []int{0}, []int{1}), formulas.MustParse(`func(x, e) { return x + e }`)
		for want, edges := range map[string]func(t tape) autograd.Operand[float64]{
			"operand e is 1x3":      func(t tape) autograd.Operand[float64] { return autograd.OnEdges(autograd.Full[float64](t, 1, 1, 3)) },
			"operand e is a scalar": func(t tape) autograd.Operand[float64] { return autograd.OnEdges(autograd.Full[float64](t, 1)) },
			"nil":                   func(tape) autograd.Operand[float64] { return autograd.Operand[float64]{} },
		} {
			t := newTape(c, autograd.Options{})
			y := autograd.Message(t, spmm.Sum, p, add, autograd.OnSources(autograd.Full[float64](t, 1, 3, 2)), edges(t))
			if err := t.Err(); y != nil || !errors.Is(err, handle.ErrShape) && !errors.Is(err, handle.ErrArgument) || !strings.Contains(err.Error(), want) {
				c.Errorf("got %v, want %q", err, want)
			}
		}
	})
}
