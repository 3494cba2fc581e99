package spmm_test

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
	"github.com/edgewise-go/edgewise/spmm"
)

func TestTheWinnerTakesTheWholeGradient(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, tc := range []struct {
			name                   string
			reduction              spmm.Reduction
			values, x, dx, dValues list
		}{
			{"a tie for the max", spmm.Max, nil, list{5, 5, 1}, list{6, 0, 0}, list{30, 0, 0}},
			{"a tie for the min", spmm.Min, nil, list{5, 1, 1}, list{0, 6, 0}, list{0, 6, 0}},
			{"infinite losers", spmm.Max, list{1, 2, -inf}, list{-inf, 1, 1}, list{0, 12, 0}, list{0, 6, 0}},
		} {
			c.Run(tc.name, func(c *gputest.Case) {
				a := sparsetest.Matrix[float32](c, row(3), tc.values)
				x, dy := gputest.Input[float32](c, gputest.Contiguous, tc.x, 3), gputest.Input[float32](c, gputest.Contiguous, list{6}, 1)
				options := spmm.Options[float32]{Reduction: tc.reduction, Winners: gputest.Output[int32](c, gputest.Contiguous, nil, 1)}
				c.Must(spmm.Reduce(c.H, gputest.Output[float32](c, gputest.Contiguous, nil, 1), a, x, options))
				// Each gradient is asked for alone.
				dx, dValues := gputest.Output[float32](c, gputest.Contiguous, nil, 3), gputest.Output[float32](c, gputest.Contiguous, nil, 3)
				for _, grads := range []spmm.Grads[float32]{{}, {X: dx}, {Values: dValues}} {
					c.Call(func(h *handle.Handle) error { return spmm.ReduceGrad(h, grads, dy, a, x, options) })
				}
				gputest.Equal(c, dx, tc.dx)
				gputest.Equal(c, dValues, tc.dValues)
			})
		}
	})
}

func TestWinnersThatNameNoEntryGiveNoGradient(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		a, x := sparsetest.Matrix[float32](c, upper, nil), gputest.Input[float32](c, gputest.Contiguous, nil, 2)
		options := spmm.Options[float32]{
			Reduction: spmm.Max, Edges: gputest.Input[float32](c, gputest.Contiguous, nil, 3),
			Winners: gputest.Input[int32](c, gputest.Contiguous, list{1 << 30, -9}, 2),
		}
		grads := spmm.Grads[float32]{X: gputest.Output[float32](c, gputest.Contiguous, nil, 2), Edges: gputest.Output[float32](c, gputest.Contiguous, nil, 3)}
		c.Call(func(h *handle.Handle) error { return spmm.ReduceGrad(h, grads, x, a, x, options) })
		gputest.Equal(c, grads.X, list{0, 0})
		gputest.Equal(c, grads.Edges, list{0, 0, 0})
	})
}

func TestGradientsAgainstFiniteDifferences(t *testing.T) {
	sparsetest.Long(t)
	gputest.Run(t, func(c *gputest.Case) {
		for _, v := range slices.DeleteFunc(slices.Clone(variants), func(v variant) bool { return !v.hasEdges }) {
			c.Run(v.name, func(c *gputest.Case) { finiteDifferences(c, v.reduction, v.combine) })
		}
	})
}

func finiteDifferences(c *gputest.Case, reduction spmm.Reduction, combine spmm.Combine) {
	const width = 2
	g := sparsetest.Scattered(4, 3, 0, 1, 2, 2)
	a := sparsetest.Matrix[float64](c, g, c.Random(g.Entries()))
	x, dy := gputest.Input[float64](c, gputest.Contiguous, nil, g.Cols, width), gputest.Input[float64](c, gputest.Contiguous, nil, g.Rows, width)
	options := spmm.Options[float64]{Reduction: reduction, Combine: combine, Edges: gputest.Input[float64](c, gputest.Contiguous, nil, g.Entries(), width)}
	if picks(reduction) {
		options.Winners = sparsetest.Zeros[int32](c, g.Rows, width)
	}
	y, weights := sparsetest.Zeros[float64](c, g.Rows, width), gputest.Values(c, dy)
	loss := func() float64 {
		c.Must(spmm.Reduce(c.H, y, a, x, options))
		return floats.Dot(gputest.Values(c, y), weights)
	}
	loss()
	grads := spmm.Grads[float64]{
		X: sparsetest.Zeros[float64](c, g.Cols, width), Values: sparsetest.Zeros[float64](c, g.Entries()), Edges: sparsetest.Zeros[float64](c, g.Entries(), width),
	}
	c.Must(spmm.ReduceGrad(c.H, grads, dy, a, x, options))
	gputest.Gradient(c, x, gputest.Values(c, grads.X), loss)
	gputest.Gradient(c, a.Values(), gputest.Values(c, grads.Values), loss)
	gputest.Gradient(c, options.Edges, gputest.Values(c, grads.Edges), loss)
}
