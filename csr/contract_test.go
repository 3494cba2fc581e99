package csr_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
)

type (
	list    = []float64
	columns = []int32
	tensor  = dense.Tensor[float32]
	matrix  = csr.Matrix[float32]
)

var nan, inf, minusZero = math.NaN(), math.Inf(1), math.Copysign(0, -1)

// withRows returns a graph with a row for each list, and the values of all.
func withRows(rows ...list) (g sparsetest.Graph, values list) {
	lengths := make([]int, len(rows))
	for i, row := range rows {
		lengths[i] = len(row)
	}
	return sparsetest.Scattered(slices.Max(lengths), lengths...), slices.Concat(rows...)
}

func times(n int, v float64) list { return slices.Repeat(list{v}, n) }

func TestReductionLiterals(t *testing.T) {
	gputest.RunFloats(t, reductions[float32], reductions[float64], reductions[half.Float16], reductions[half.BFloat16])
}

func reductions[T dense.Float](c *gputest.Case) {
	cases := []struct {
		row              list
		sum, max, winner float64 // The winner counts from the start of the row.
	}{
		{list{-4, -2}, -6, -2, 1},
		{nil, 0, 0, -1},
		{list{5, 5, 1}, 11, 5, 0},
		{list{-1, 0}, -1, 0, 1},
		{list{minusZero, 0}, 0, 0, 0},
		{list{1, inf}, inf, inf, 1},
		{list{-inf, -inf}, -inf, -inf, 0},
		{list{-inf, inf}, nan, inf, 1},
		{list{1, nan, inf, nan}, nan, nan, 1},
		{times(3000, 1), 3000, 1, 0},
		{list{2048, 3}, 2051, 2048, 0},
		{list{32768, 32768, -32768}, 32768, 32768, 0},
		{slices.Concat(times(1500, 1), list{nan}, times(1500, 2), list{nan}), nan, nan, 1500},
	}
	var rows []list
	var sums, maxima, numbers, grads list
	for _, tc := range cases {
		grad := make(list, len(tc.row))
		if tc.row != nil {
			grad[int(tc.winner)], tc.winner = 6, tc.winner+float64(len(grads))
		}
		rows, sums, maxima, numbers, grads = append(rows, tc.row), append(sums, tc.sum), append(maxima, tc.max), append(numbers, tc.winner), append(grads, grad...)
	}
	g, values := withRows(rows...)
	output := func(n int) *dense.Tensor[T] { return gputest.Output[T](c, gputest.Contiguous, nil, n) }
	a, sum, largest, alone := sparsetest.Matrix[T](c, g, values), output(g.Rows), output(g.Rows), output(g.Rows)
	winners, dy := gputest.Output[int32](c, gputest.Contiguous, nil, g.Rows), gputest.Input[T](c, gputest.Contiguous, times(g.Rows, 6), g.Rows)
	da := sparsetest.On(c, a.Pattern(), output(g.Entries()))
	c.Call(func(h *handle.Handle) error {
		return errors.Join(csr.RowSum(h, sum, a), csr.RowMax(h, alone, nil, a), csr.RowMax(h, largest, winners, a), csr.RowMaxGrad(h, da, winners, dy))
	})
	gputest.Equal(c, sum, sums)
	gputest.Equal(c, alone, maxima)
	gputest.Equal(c, largest, maxima)
	gputest.Equal(c, winners, numbers)
	gputest.Equal(c, da.Values(), grads)
}

func TestSoftmaxLiterals(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		c.Run("f32", softmaxes[float32])
		c.Run("f64", softmaxes[float64])
		c.Run("f16", softmaxes[half.Float16])
	})
}

func softmaxes[T dense.Float](c *gputest.Case) {
	const low, high = 1 / (1 + math.E), math.E / (1 + math.E) // 0.268941 and 0.731059
	var rows []list
	var want list
	for _, tc := range []struct{ scores, want list }{
		{list{0, math.Log(3)}, list{0.25, 0.75}},
		{list{0, 0}, list{0.5, 0.5}},
		{nil, nil},
		{list{-inf, -inf}, list{0, 0}},
		{list{-inf, 0}, list{0, 1}},
		{list{1000, 1001}, list{low, high}},
		{list{-1001, -1000}, list{low, high}},
		{list{-60000, 60000}, list{0, 1}},
		{list{1, nan, -inf}, times(3, nan)},
		{list{nan, -inf}, times(2, nan)},
		{list{1, inf, -inf}, times(3, nan)},
		{list{inf, inf}, times(2, nan)},
		{list{7}, list{1}},
		{times(2048, -inf), times(2048, 0)},
		{slices.Concat(times(1500, -inf), list{-1000}, times(1500, -inf)), slices.Concat(times(1500, 0), list{1}, times(1500, 0))},
		{append(times(2047, 3), nan), times(2048, nan)},
		{times(4096, 9), times(4096, 0x1p-12)},
	} {
		rows, want = append(rows, tc.scores), append(want, tc.want...)
	}
	g, scores := withRows(rows...)
	s := sparsetest.Matrix[T](c, g, scores)
	p := sparsetest.On(c, s.Pattern(), gputest.Output[T](c, gputest.Contiguous, nil, g.Entries()))
	c.Call(func(h *handle.Handle) error { return csr.Softmax(h, p, s) })
	gputest.Expect(c, p.Values(), gputest.Want{Values: want, Terms: 2})
}

func TestMaskedEntriesGetNoGradient(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		g, scores := withRows(list{0, 0}, nil, list{-inf, -inf}, list{-inf, 0})
		dp := sparsetest.Matrix[float32](c, g, list{2, 6, 2, 6, 2, 6})
		s := sparsetest.On(c, dp.Pattern(), gputest.Output[float32](c, gputest.Contiguous, scores, g.Entries()))
		c.Call(func(h *handle.Handle) error { return errors.Join(csr.Softmax(h, s, s), csr.SoftmaxGrad(h, s, s, dp)) })
		gputest.Equal(c, s.Values(), list{-1, 1, 0, 0, 0, 0})
	})
}

func TestSoftmaxGradAgainstFiniteDifferences(t *testing.T) {
	sparsetest.Long(t)
	gputest.Run(t, func(c *gputest.Case) {
		g := sparsetest.Thin().T()
		s := sparsetest.Matrix[float64](c, g, c.Random(g.Entries()))
		p := sparsetest.On(c, s.Pattern(), sparsetest.Zeros[float64](c, g.Entries()))
		weights := c.Random(g.Entries())
		dp := sparsetest.On(c, s.Pattern(), gputest.Input[float64](c, gputest.Contiguous, weights, g.Entries()))
		loss := func() float64 {
			c.Must(csr.Softmax(c.H, p, s))
			return floats.Dot(gputest.Values(c, p.Values()), weights)
		}
		loss()
		c.Must(csr.SoftmaxGrad(c.H, p, p, dp))
		gputest.Gradient(c, s.Values(), gputest.Values(c, p.Values()), loss)
	})
}
