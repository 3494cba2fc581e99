package sddmm_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
	"github.com/edgewise-go/edgewise/sddmm"
	"github.com/edgewise-go/edgewise/spmm"
)

type (
	list    = []float64
	columns = []int32
)

var (
	nan, inf = math.NaN(), math.Inf(1)
	single   = sparsetest.Listed(1, columns{0})
	crossed  = sparsetest.Listed(2, columns{1}, columns{0})
	ones     = slices.Repeat(list{1}, 3000)
)

// literals are calls of MulAdd on a row-major a and b, whose results are exact.
var literals = []struct {
	name        string
	graph       sparsetest.Graph
	s, a, b     list
	alpha, beta float64
	want        list
}{
	{"s is added, not multiplied", crossed, list{10, 20}, list{1, 2, 3, 4}, list{5, 6, 7, 8}, 2, 0.5, list{49, 96}},
	{"Mul ignores s", crossed, list{10, 20}, list{1, 2, 3, 4}, list{5, 6, 7, 8}, 1, 0, list{22, 43}},
	{"a transposed s keeps its order", crossed.T(), list{10, 20}, list{1, 2, 3, 4}, list{5, 6, 7, 8}, 1, 0, list{43, 22}},
	{"beta applies where k is 0", crossed, list{4, 6}, list{}, list{}, 1, 0.5, list{2, 3}},
	{"an empty sum is 0", crossed, list{nan, nan}, list{}, list{}, 1, 0, list{0, 0}},
	{"beta 0 does not read s", single, list{nan}, list{2}, list{3}, 2, 0, list{12}},
	{"alpha 0 does not read the operands", single, list{8}, list{nan}, list{inf}, 0, 0.5, list{4}},
	{"alpha and beta 0 read nothing", single, list{nan}, list{nan}, list{nan}, 0, 0, list{0}},
	{"what no entry needs can hold anything", sparsetest.Listed(2, columns{0}, nil), list{0}, list{2, nan}, list{3, nan}, 1, 0, list{6}},
	{"infinity stays in its entry", crossed, list{0, 0}, list{inf, 2}, list{3, -1}, 1, 0, list{-inf, 6}},
	{"zero times infinity", single, list{0}, list{0, 1}, list{inf, 1}, 1, 0, list{nan}},
	{"no TF32", single, list{0}, list{1 + 0x1p-12}, list{1}, 1, 0, list{1 + 0x1p-12}},
	{"half precision sums in float32", single, list{0}, ones, ones, 1, 0, list{3000}},
	{"half precision rounds once", single, list{1}, slices.Concat(ones[:2049], make(list, 951)), ones, 1, 1, list{2050}},
	{"a part may pass float16's range", single, list{0}, slices.Concat(slices.Repeat(list{256}, 1500), slices.Repeat(list{-256}, 1500)), ones, 1, 0, list{0}},
}

func TestLiterals(t *testing.T) {
	t.Parallel()
	sparsetest.Long(t)
	gputest.RunFloats(t, eachLiteral[float32], eachLiteral[float64], eachLiteral[half.Float16], eachLiteral[half.BFloat16])
}

func eachLiteral[T dense.Float](c *gputest.Case) {
	for _, l := range literals {
		c.Run(l.name, func(c *gputest.Case) {
			g, k := l.graph, len(l.a)/l.graph.Rows
			a, b := gputest.Input[T](c, gputest.Contiguous, l.a, g.Rows, k), gputest.Input[T](c, gputest.Contiguous, l.b, k, g.Cols)
			values := gputest.Output[T](c, gputest.Contiguous, l.s, g.Entries())
			s := sparsetest.On(c, sparsetest.Pattern(c, g), values)
			c.Call(func(h *handle.Handle) error {
				if l.alpha == 1 && l.beta == 0 {
					return sddmm.Mul(h, s, a, b)
				}
				return sddmm.MulAdd(h, s, l.alpha, a, b, l.beta)
			})
			gputest.Equal(c, values, l.want)
		})
	}
}

// A loop that appends no entry leaves nil slices, and nil values otherwise stand for ones.
func TestNoEntriesFromNilSlices(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		host, err := hostcsr.FromCOO[float32, int](2, 2, nil, nil, nil)
		c.Must(err)
		s, err := csr.Upload(c.H, host)
		sparsetest.Own(c, s, err)
		x, y := gputest.Input[float32](c, gputest.Contiguous, nil, 2, 2), gputest.Output[float32](c, gputest.Contiguous, nil, 2, 2)
		c.Must(errors.Join(
			sddmm.Mul(c.H, s, x, x), sddmm.MulAdd(c.H, s.T(), 2, x, x, 0.5), sddmm.MulScaled(c.H, s, s, x, x),
			csr.Sample(c.H, s, x), csr.ScaleRows(c.H, s, s, x.Index(0, 0)), csr.Softmax(c.H, s, s), csr.SoftmaxGrad(c.H, s, s, s),
			dense.Fill(c.H, s.Values(), 1), spmm.Mul(c.H, y, s, x),
		))
		gputest.Equal(c, y, list{0, 0, 0, 0})

		mask, err := attention.FromPattern(c.H, s.Pattern())
		sparsetest.Own(c, mask, err)
		c.Must(dense.Fill(c.H, y, nan))
		c.Must(attention.Forward(c.H, y, mask, x, x, x, attention.Options[float32]{Bias: s.Values()}))
		gputest.Equal(c, y, list{0, 0, 0, 0})
	})
}

// One operand is worth copying here, and the other is a view without memory to match.
func TestRepeatedRowsAndColumns(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		const width = 5
		g := sparsetest.Thick()
		b := gputest.Input[float32](c, gputest.Contiguous, nil, g.Cols, width)
		for name, a := range map[string]*dense.Tensor[float32]{
			"row":    gputest.Input[float32](c, gputest.Contiguous, nil, width).Broadcast(g.Rows, width),
			"column": gputest.Input[float32](c, gputest.Contiguous, nil, g.Rows, 1).Broadcast(g.Rows, width),
		} {
			c.Run(name, func(c *gputest.Case) {
				s := sparsetest.On(c, sparsetest.Pattern(c, g), gputest.Output[float32](c, gputest.Contiguous, nil, g.Entries()))
				c.Call(func(h *handle.Handle) error { return sddmm.Mul(h, s, a, b.T()) })
				gputest.Expect(c, s.Values(), product{graph: g, width: width}.oracle(nil, gputest.Values(c, a), gputest.Values(c, b), nil))
			})
		}
	})
}
