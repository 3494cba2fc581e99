package spmm_test

import (
	"math"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
	"github.com/edgewise-go/edgewise/spmm"
)

type (
	list    = []float64
	columns = []int32
)

var nan, inf = math.NaN(), math.Inf(1)

// row returns the graph of one full row.
func row(length int) sparsetest.Graph { return sparsetest.Scattered(length, length) }

// literal is a product of a vector, whose result is exact.
type literal struct {
	name        string
	graph       sparsetest.Graph
	values, x   list
	y           list // if it is set, the call is MulAdd
	alpha, beta float64
	reduction   spmm.Reduction
	want        list
	winners     list
}

var (
	upper     = sparsetest.Listed(2, columns{0, 1}, columns{1})
	lastEmpty = sparsetest.Listed(2, columns{0, 1}, nil)
	unsorted  = sparsetest.Graph{Rows: 2, Cols: 3, Row: columns{1, 0, 0}, Col: columns{0, 2, 0}}
	repeated  = sparsetest.Graph{Rows: 1, Cols: 2, Row: columns{0, 0, 0}, Col: columns{0, 0, 1}}
	directed  = sparsetest.Graph{Rows: 3, Cols: 3, Row: columns{1, 2, 2}, Col: columns{0, 0, 1}}
)

var literals = []literal{
	{name: "beta 0 does not read y", graph: row(1), values: list{2}, x: list{3}, y: list{nan}, alpha: 1, want: list{6}},
	{name: "beta scales y", graph: row(1), values: list{2}, x: list{3}, y: list{8}, alpha: 1, beta: 0.5, want: list{10}},
	{name: "alpha 0 does not read the operands", graph: row(1), values: list{nan}, x: list{inf}, y: list{8}, beta: 0.5, want: list{4}},
	{name: "alpha and beta 0 read nothing", graph: row(1), values: list{nan}, x: list{nan}, y: list{nan}, want: list{0}},
	{name: "no entries", graph: sparsetest.Scattered(1, 0, 0), x: list{nan}, want: list{0, 0}},
	{name: "beta applies to an empty row", graph: lastEmpty, x: list{1, 2}, y: list{4, 6}, alpha: 2, beta: 0.5, want: list{8, 3}},
	{name: "a stored zero is an entry", graph: lastEmpty, values: list{0, 1}, x: list{inf, 1}, want: list{nan, 0}},
	{name: "a stored zero counts in a mean", graph: row(2), values: list{0, 1}, x: list{5, 6}, reduction: spmm.Mean, want: list{3}},
	{name: "an unused row of x can hold anything", graph: sparsetest.Listed(3, columns{1}), x: list{nan, 2, inf}, want: list{2}},
	{name: "infinity stays in its row", graph: sparsetest.Listed(2, columns{1}, columns{0}, columns{1}), x: list{-inf, 1}, want: list{1, -inf, 1}},
	{name: "the mean of infinity", graph: row(2), x: list{inf, 1}, reduction: spmm.Mean, want: list{inf}},
	{name: "no TF32", graph: row(1), values: list{1 + 0x1p-12}, x: list{1}, want: list{1 + 0x1p-12}},
	{name: "half precision sums in float32", graph: row(3000), x: slices.Repeat(list{1}, 3000), want: list{3000}},
	{name: "a mean does not overflow", graph: row(2), x: list{40000, 40000}, reduction: spmm.Mean, want: list{40000}},
	{name: "float16 rounds a tie up to even", graph: row(2), x: list{2048, 3}, want: list{2051}},
	{name: "bfloat16 rounds a tie down to even", graph: row(2), x: list{256, 5}, want: list{261}},
	{name: "beta joins before the rounding", graph: row(2), x: list{2048, 1}, y: list{1}, alpha: 1, beta: 1, want: list{2050}},
	{name: "constructors sort", graph: unsorted, values: list{5, 1, 2}, x: list{1, 10, 100}, want: list{102, 5}},
	{name: "constructors sum", graph: repeated, values: list{1, 2, 4}, x: list{10, 100}, want: list{430}},
	{name: "a repeated entry counts once", graph: repeated, values: list{1, 2, 4}, x: list{10, 100}, reduction: spmm.Mean, want: list{215}},
	{name: "from source to target", graph: directed, x: list{1, 10, 100}, want: list{0, 1, 11}},
	{name: "an empty row's max", graph: lastEmpty, x: list{-4, -2}, reduction: spmm.Max, want: list{-2, 0}, winners: list{1, -1}},
	{name: "an empty row's min", graph: lastEmpty, x: list{-4, -2}, reduction: spmm.Min, want: list{-4, 0}, winners: list{0, -1}},
	{name: "an empty row's mean", graph: lastEmpty, x: list{-4, -2}, reduction: spmm.Mean, want: list{-3, 0}},
	{name: "max without winners", graph: lastEmpty, x: list{-4, -2}, reduction: spmm.Max, want: list{-2, 0}},
	{name: "a max of -Inf", graph: lastEmpty, x: list{-inf, -inf}, reduction: spmm.Max, want: list{-inf, 0}, winners: list{0, -1}},
	{name: "a min of +Inf", graph: lastEmpty, x: list{inf, inf}, reduction: spmm.Min, want: list{inf, 0}, winners: list{0, -1}},
	{name: "the first NaN wins a max", graph: row(4), x: list{1, nan, inf, nan}, reduction: spmm.Max, want: list{nan}, winners: list{1}},
	{name: "the first NaN wins a min", graph: row(4), x: list{1, nan, -inf, nan}, reduction: spmm.Min, want: list{nan}, winners: list{1}},
	{name: "the lowest column wins a tie", graph: row(3), x: list{5, 5, 1}, reduction: spmm.Max, want: list{5}, winners: list{0}},
	{name: "the zeros tie", graph: row(2), x: list{math.Copysign(0, -1), 0}, reduction: spmm.Max, want: list{0}, winners: list{0}},
}

func TestLiterals(t *testing.T) {
	t.Parallel()
	sparsetest.Long(t)
	gputest.RunFloats(t, eachLiteral[float32], eachLiteral[float64], eachLiteral[half.Float16], eachLiteral[half.BFloat16])
}

func eachLiteral[T dense.Float](c *gputest.Case) {
	for _, l := range literals {
		c.Run(l.name, func(c *gputest.Case) {
			c.Run("one column", func(c *gputest.Case) { checkLiteral[T](c, l, 1) })
			c.Run("whole packs", func(c *gputest.Case) { checkLiteral[T](c, l, 8) })
		})
	}
}

// checkLiteral computes l in each of several columns.
func checkLiteral[T dense.Float](c *gputest.Case, l literal, width int) {
	widened := func(column list) (out list) {
		for _, v := range column {
			out = append(out, slices.Repeat(list{v}, width)...)
		}
		return out
	}
	a, err := csr.Upload(c.H, sparsetest.Host[T](c, l.graph, l.values))
	sparsetest.Own(c, a, err)
	x := gputest.Input[T](c, gputest.Contiguous, widened(l.x), len(l.x), width)
	y := gputest.Output[T](c, gputest.Contiguous, widened(l.y), len(l.want), width)
	options := spmm.Options[T]{Reduction: l.reduction}
	if l.winners != nil {
		options.Winners = gputest.Output[int32](c, gputest.Contiguous, nil, y.Shape()...)
	}
	c.Call(func(h *handle.Handle) error {
		if l.y != nil {
			return spmm.MulAdd(h, y, l.alpha, a, x, l.beta)
		}
		return spmm.Reduce(h, y, a, x, options)
	})
	gputest.Equal(c, y, widened(l.want))
	if l.winners != nil {
		gputest.Equal(c, options.Winners, widened(l.winners))
	}
}

func TestViews(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		values := gputest.Input[float32](c, gputest.Contiguous, list{1, 2, 3}, 3)
		x := gputest.Input[float32](c, gputest.Contiguous, list{1, 2, 3, 4, 5, 6}, 2, 3)
		for _, tc := range []struct {
			name      string
			values, x *dense.Tensor[float32]
			want      list
		}{
			{"a range of columns", values, x.Slice(1, 1, 3), list{12, 15, 15, 18}},
			{"a repeated row", values, x.Index(0, 1).Slice(0, 0, 2).Broadcast(2, 2), list{12, 15, 12, 15}},
			{"a repeated column", values, x.Slice(1, 0, 1).Broadcast(2, 2), list{9, 9, 12, 12}},
			{"rows that overlap", values, x.Strided(0, []int{2, 2}, []int{1, 1}), list{5, 8, 6, 9}},
			{"a repeated value", values.Slice(0, 2, 3).Broadcast(3), x.Slice(1, 0, 2), list{15, 21, 12, 15}},
		} {
			c.Run(tc.name, func(c *gputest.Case) {
				a, y := sparsetest.On(c, sparsetest.Pattern(c, upper), tc.values), gputest.Output[float32](c, gputest.Contiguous, nil, 2, 2)
				c.Call(func(h *handle.Handle) error { return spmm.Mul(h, y, a, tc.x) })
				gputest.Equal(c, y, tc.want)
			})
		}
	})
}

func TestInterleavedViewsDoNotOverlap(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		a := sparsetest.Matrix[float32](c, upper, list{1, 2, 3})
		both := gputest.Output[float32](c, gputest.Contiguous, list{1, 2, nan, nan, 3, 4, nan, nan}, 2, 4)
		c.Call(func(h *handle.Handle) error { return spmm.Mul(h, both.Slice(1, 2, 4), a, both.Slice(1, 0, 2)) })
		gputest.Equal(c, both, list{1, 2, 7, 10, 3, 4, 9, 12})
	})
}
