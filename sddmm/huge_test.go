package sddmm_test

import (
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
	"github.com/edgewise-go/edgewise/sddmm"
)

type bf16 = half.BFloat16

func TestHugeOffsets(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		const width = 64
		far, g := sparsetest.FarRows(c, width), sparsetest.Listed(5, columns{4}, nil, columns{0, 2, 4}, columns{1}, columns{3, 4})
		s, out := sparsetest.Matrix[bf16](c, g, make(list, g.Entries())), sparsetest.Zeros[bf16](c, g.Entries(), width)
		for _, operands := range [][]*dense.Tensor[bf16]{far[:2], far[2:]} {
			a, b := operands[0], operands[1]
			c.Must(sddmm.Mul(c.H, s, a, b.T()))
			gputest.Expect(c, s.Values(), product{graph: g, width: width}.oracle(nil, gputest.Values(c, a), gputest.Values(c, b), nil))
			c.Must(sddmm.Edgewise(c.H, out, sddmm.Subtract, s.Pattern(), a, b))
			gputest.Expect(c, out, gputest.Want{Values: joined(g, 1, width, sddmm.Subtract, gputest.Values(c, a), gputest.Values(c, b))})
		}
		// The first and the last row are 4 GiB apart.
		a, b, pair := far[0].Step(0, 4), far[1].Step(0, 4), sparsetest.Scattered(2, 2, 2)
		s = sparsetest.Matrix[bf16](c, pair, make(list, pair.Entries()))
		c.Must(sddmm.Mul(c.H, s, a, b.T()))
		gputest.Expect(c, s.Values(), product{graph: pair, width: width}.oracle(nil, gputest.Values(c, a), gputest.Values(c, b), nil))
	})
}

func TestHugeEdgewise(t *testing.T) {
	sparsetest.Huge(t, func(c *gputest.Case) {
		const width, cols = 4096, 256
		const rows = sparsetest.Past32Bits/width/cols + 2
		g := sparsetest.Scattered(cols, sparsetest.Cycle(rows, cols)...)
		p, out := sparsetest.Pattern(c, g), sparsetest.Zeros[bf16](c, g.Entries(), width)
		a, b := sparsetest.Randomize(c, sparsetest.Zeros[bf16](c, rows, width), 1), sparsetest.Randomize(c, sparsetest.Zeros[bf16](c, cols, width), 2)
		for first, op := range []sddmm.Op{sddmm.Subtract, sddmm.Multiply} {
			// From the second column on, the rows are not whole packs.
			out, a, b := out.Slice(1, first, width), a.Slice(1, first, width), b.Slice(1, first, width)
			c.Must(sddmm.Edgewise(c.H, out, op, p, a, b))
			for _, e := range []int{0, g.Entries() / 2, sparsetest.Past32Bits/width - 1, sparsetest.Past32Bits / width, g.Entries() - 1} {
				want := joined(single, 1, width-first, op, sparsetest.RowOf(c, a, g.Row[e]), sparsetest.RowOf(c, b, g.Col[e]))
				gputest.Expect(c, out.Index(0, e), gputest.Want{Values: want})
			}
		}
	})
}

// Each operand has 128 MB, which is more than any L2, and each warp has many rounds.
func TestHugeGather(t *testing.T) {
	t.Parallel()
	sparsetest.Huge(t, func(c *gputest.Case) {
		const nodes, width = 250_000, 256
		g := sparsetest.Scattered(nodes, sparsetest.Cycle(nodes, 3, 0, 12, 9)...)
		a, b := sparsetest.Randomize(c, sparsetest.Zeros[bf16](c, nodes, width), 1), sparsetest.Randomize(c, sparsetest.Zeros[bf16](c, nodes, width), 2)
		s := sparsetest.On(c, sparsetest.Pattern(c, g), sparsetest.Zeros[bf16](c, g.Entries()))
		c.Must(sddmm.Mul(c.H, s, a, b.T()))
		for e := g.Entries() - 1; e >= 0; e -= 9973 {
			want := product{graph: single, width: width}.oracle(nil, sparsetest.RowOf(c, a, g.Row[e]), sparsetest.RowOf(c, b, g.Col[e]), nil)
			gputest.Expect(c, s.Values().Slice(0, e, e+1), want)
		}
	})
}
