package spmm_test

import (
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
	"github.com/edgewise-go/edgewise/spmm"
)

type bf16 = half.BFloat16

// checkRows compares some rows of y with those of a reduction without values.
func checkRows(c *gputest.Case, y *dense.Tensor[bf16], g sparsetest.Graph, x *dense.Tensor[bf16], reduction spmm.Reduction, rows ...int) {
	for _, i := range rows {
		lo, _ := slices.BinarySearch(g.Row, int32(i))
		hi, _ := slices.BinarySearch(g.Row, int32(i+1))
		o := oracle{Graph: row(hi - lo), items: 1, width: y.Shape()[1], reduction: reduction}
		for _, j := range g.Col[lo:hi] {
			o.x = append(o.x, sparsetest.RowOf(c, x, j)...)
		}
		if picks(reduction) {
			want, _ := o.pick()
			gputest.Equal(c, y.Index(0, i), want)
		} else {
			gputest.Expect(c, y.Index(0, i), o.sum(1, 0, nil))
		}
	}
}

func TestHugeOutput(t *testing.T) {
	sparsetest.Huge(t, func(c *gputest.Case) {
		const width = 4096
		const rows = sparsetest.Past32Bits/width + 4
		g := sparsetest.Scattered(50, sparsetest.Cycle(rows, 1, 0, 0, 3)...)
		a, y := sparsetest.Matrix[bf16](c, g, nil), sparsetest.Zeros[bf16](c, rows, width)
		x := sparsetest.Randomize(c, sparsetest.Zeros[bf16](c, g.Cols, width), 1)
		for _, reduction := range []spmm.Reduction{spmm.Sum, spmm.Mean, spmm.Max} {
			c.Must(dense.Fill(c.H, y, nan))
			c.Must(spmm.Reduce(c.H, y, a, x, spmm.Options[bf16]{Reduction: reduction}))
			checkRows(c, y, g, x, reduction, 0, 1, rows/2+1, rows-5, rows-4, rows-3, rows-1)
		}
	})
}

func TestHugeOffsets(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		far, g := sparsetest.FarRows(c, 64), sparsetest.Listed(5, columns{4}, nil, columns{0, 2, 4}, columns{1}, columns{3, 4})
		a := sparsetest.Matrix[bf16](c, g, nil)
		for _, operands := range [][]*dense.Tensor[bf16]{far[:2], far[2:], {far[0].Slice(1, 0, 1), far[1].Slice(1, 0, 1)}} {
			for _, reduction := range []spmm.Reduction{spmm.Sum, spmm.Mean, spmm.Max} {
				x, y := operands[0], operands[1]
				c.Must(spmm.Reduce(c.H, y, a, x, spmm.Options[bf16]{Reduction: reduction}))
				checkRows(c, y, g, x, reduction, 0, 1, 2, 3, 4)
			}
		}
		// The first and the last row are 4 GiB apart.
		pair := sparsetest.Listed(2, columns{1}, columns{0, 1})
		c.Must(spmm.Mul(c.H, far[1].Step(0, 4), sparsetest.Matrix[bf16](c, pair, nil), far[0].Step(0, 4)))
		checkRows(c, far[1].Step(0, 4), pair, far[0].Step(0, 4), spmm.Sum, 0, 1)
		// The same rows serve as five items of 8×8, the last of which starts at 2³¹.
		x, y, eight := far[0].Reshape(5, 8, 8), far[1].Reshape(5, 8, 8), sparsetest.Scattered(8, sparsetest.Cycle(8, 3, 0, 8)...)
		c.Must(spmm.Mul(c.H, y, sparsetest.Matrix[bf16](c, eight, nil), x))
		gputest.Expect(c, y, oracle{Graph: eight, items: 5, width: 8, x: gputest.Values(c, x)}.sum(1, 0, nil))
	})
}

// x has more than any L2 holds, each warp has many rounds, and the width leaves a
// last tile that is mostly empty.
func TestHugeGather(t *testing.T) {
	t.Parallel()
	sparsetest.Huge(t, func(c *gputest.Case) {
		const nodes, width = 250_000, 160
		g := sparsetest.Scattered(nodes, sparsetest.Cycle(nodes, 3, 0, 100, 33)...)
		x, y := sparsetest.Randomize(c, sparsetest.Zeros[bf16](c, nodes, width), 1), sparsetest.Zeros[bf16](c, nodes, width)
		c.Must(dense.Fill(c.H, y, nan))
		c.Must(spmm.Mul(c.H, y, sparsetest.Matrix[bf16](c, g, nil), x))
		for i := nodes - 1; i >= 0; i -= 4999 {
			checkRows(c, y, g, x, spmm.Sum, i)
		}
	})
}
