package blas_test

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"testing"

	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/blas"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
)

func TestLinear(t *testing.T) {
	gputest.RunFloats(t, linear[float32], linear[float64], linear[half.Float16], linear[half.BFloat16])
}

func linear[T dense.Float](c *gputest.Case) {
	for _, p := range []problem{{m: 9, n: 7, k: 5, alpha: 1, c: gputest.Transposed}, {m: 3, n: 8, k: 0, alpha: 1}, {m: 0, n: 8, k: 3, alpha: 1}} {
		checkFinishes(c, blas.Linear[T], p, activation.ReLU(), activation.LeakyReLU(0.5))
	}
}

type linearFunc[T dense.Float] func(h *handle.Handle, y, x, w *dense.Tensor[T], options blas.LinearOptions[T]) error

func checkFinishes[T dense.Float](c *gputest.Case, run linearFunc[T], p problem, functions ...activation.Func) {
	y, x, w, product := operands[T](c, p)
	bias := gputest.Input[T](c, gputest.Contiguous, nil, p.n)
	list := []blas.LinearOptions[T]{{Bias: bias}, {Dropout: 0.5}}
	for _, f := range functions {
		list = append(list, blas.LinearOptions[T]{Bias: bias, Activation: f, Dropout: 0.25})
	}
	for _, options := range list {
		c.Run(fmt.Sprint(p, options.Activation, options.Dropout), func(c *gputest.Case) { checkLinear(c, run, y, x, w, options, product) })
	}
}

// checkLinear takes the mask from dense.Dropout, twice, so that the generator must advance.
func checkLinear[T dense.Float](c *gputest.Case, run linearFunc[T], y, x, w *dense.Tensor[T], options blas.LinearOptions[T], product gputest.Want) {
	twin, random := must(dense.NewRandom(c.H, 7)), must(dense.NewRandom(c.H, 7))
	defer func() { c.Must(cmp.Or(twin.Close(), random.Close())) }()
	options.Random = random
	mask, biases := gputest.Output[float64](c, gputest.Contiguous, nil, y.Shape()...), make([]float64, y.Shape()[1])
	if options.Bias != nil {
		biases = gputest.Values(c, options.Bias)
	}
	slope := map[activation.Func]float64{{}: 1, activation.ReLU(): 0, activation.LeakyReLU(0.5): 0.5}[options.Activation]
	for range 2 {
		c.Must(cmp.Or(dense.Fill(c.H, mask, 1), dense.Dropout(c.H, mask, mask, twin, options.Dropout), run(c.H, y, x, w, options)))
		want := gputest.Want{Terms: product.Terms + 1}
		for i, factor := range gputest.Values(c, mask) {
			sum, bias := product.Values[i], biases[i%len(biases)]
			want.Values = append(want.Values, factor*max(sum+bias, slope*(sum+bias)))
			want.Magnitudes = append(want.Magnitudes, factor*(product.Magnitudes[i]+math.Abs(bias)))
			want.Slack = append(want.Slack, factor*math.Abs(sum)*roundoff[T]()) // The product may be rounded first.
		}
		gputest.Expect(c, y, want)
	}
}

func roundoff[T dense.Float]() float64 {
	switch any(*new(T)).(type) {
	case half.BFloat16:
		return 0x1p-8
	case half.Float16:
		return 0x1p-11
	default:
		return 0
	}
}

func TestLinearErrors(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		type options = blas.LinearOptions[float32]
		x, y := gputest.Input[float32](c, gputest.Contiguous, nil, 2, 2), gputest.Output[float32](c, gputest.Contiguous, ones(4), 2, 2)
		for _, e := range []struct {
			err, kind error
			text      string
		}{
			{blas.Linear(c.H, y, x.Reshape(1, 2, 2), x, options{}), handle.ErrShape, "x is 1x2x2, and must have 2 axes"},
			{blas.Linear(c.H, y, x, x, options{Bias: x.Reshape(4)}), handle.ErrShape, "Bias is 4, y is 2x2"},
			{blas.Linear(c.H, y, x, x, options{Bias: y.Index(0, 0)}), handle.ErrArgument, "y overlaps Bias"},
			{blas.Linear(c.H, y, x, x, options{Dropout: -1}), handle.ErrArgument, "the dropout rate is -1, which is not from 0 to 1"},
			{blas.Linear(c.H, y, x, x, options{Dropout: 0.5}), handle.ErrArgument, "Random: the generator is nil, or was not made by NewRandom"},
		} {
			if want := "blas.Linear: " + e.text + ": " + e.kind.Error(); !errors.Is(e.err, e.kind) || e.err.Error() != want {
				c.Errorf("got %v, want %s", e.err, want)
			}
		}
		gputest.Equal(c, y, ones(4))
	})
}
