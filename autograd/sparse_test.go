package autograd_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/sddmm"
	"github.com/edgewise-go/edgewise/spmm"
)

type (
	sparse        = *autograd.Sparse[float64]
	reduceOptions = autograd.ReduceOptions[float64]
)

// The sizes of the pattern of onPatterns, and a width.
const rows, cols, entries, width = 3, 4, 5, 2

// onPatterns runs body on a directed pattern with an empty row and an empty column,
// once as it is stored and once as the transposed view of its transpose.
func onPatterns(t *testing.T, body func(c *gputest.Case, p *csr.Pattern)) {
	i, j := []int{0, 0, 0, 2, 2}, []int{0, 1, 3, 0, 3}
	gputest.Run(t, func(c *gputest.Case) {
		c.Run("direct", func(c *gputest.Case) { body(c, pattern(c, rows, cols, i, j)) })
		c.Run("transposed", func(c *gputest.Case) { body(c, pattern(c, cols, rows, j, i).T()) })
	})
}

func TestSpMM(t *testing.T) {
	onPatterns(t, func(c *gputest.Case, p *csr.Pattern) {
		product := func(t tape, x []variable) variable { return autograd.SpMM(t, autograd.NewSparse(t, p, x[0]), x[1]) }
		differentiate(c, "plain", product, shape{rows, width}, shape{entries}, shape{cols, width})
		differentiate(c, "vector", product, shape{rows}, shape{entries}, shape{cols})
		differentiate(c, "vector for each head", product, shape{2, rows}, shape{2, entries}, shape{cols})
		differentiate(c, "heads and a batch", product, shape{2, 2, rows, 1}, shape{2, entries}, shape{2, 1, cols, 1})
		differentiate(c, "no values", func(t tape, x []variable) variable {
			return autograd.SpMM(t, autograd.NewSparse[float64](t, p, nil), x[0])
		}, shape{rows, width}, shape{cols, width})
		differentiate(c, "there and back", func(t tape, x []variable) variable {
			a := autograd.NewSparse(t, p, x[0])
			return autograd.SpMM(t, a.T(), autograd.SpMM(t, a, x[1]))
		}, shape{cols, width}, shape{entries}, shape{cols, width})
	})
}

func TestReduce(t *testing.T) {
	onPatterns(t, func(c *gputest.Case, p *csr.Pattern) {
		reduce := func(options reduceOptions) formula {
			return func(t tape, x []variable) variable {
				if len(x) > 2 {
					options.Edges = x[2]
				}
				return autograd.Reduce(t, autograd.NewSparse(t, p, x[0]), x[1], options)
			}
		}
		for _, reduction := range []spmm.Reduction{spmm.Sum, spmm.Mean, spmm.Max, spmm.Min} {
			differentiate(c, fmt.Sprint(reduction), reduce(reduceOptions{Reduction: reduction}), shape{rows, width}, shape{entries}, shape{cols, width})
			for _, combine := range []spmm.Combine{spmm.Add, spmm.Multiply} {
				f := reduce(reduceOptions{Reduction: reduction, Combine: combine})
				differentiate(c, fmt.Sprint(reduction, combine), f, shape{rows, width}, shape{entries}, shape{cols, width}, shape{entries, width})
			}
		}
		f := reduce(reduceOptions{Reduction: spmm.Max, Combine: spmm.Multiply})
		differentiate(c, "vector", f, shape{rows}, shape{entries}, shape{cols}, shape{entries})
		differentiate(c, "heads of values", f, shape{2, rows, 1}, shape{2, entries}, shape{cols, 1}, shape{entries, 1})
		differentiate(c, "batch of edges", f, shape{2, rows, 1}, shape{entries}, shape{cols, 1}, shape{2, entries, 1})
		differentiate(c, "no values", func(t tape, x []variable) variable {
			return autograd.Reduce(t, autograd.NewSparse[float64](t, p, nil), x[0], reduceOptions{Reduction: spmm.Mean})
		}, shape{rows}, shape{cols})
	})
}

func TestSDDMM(t *testing.T) {
	onPatterns(t, func(c *gputest.Case, p *csr.Pattern) {
		product := func(t tape, x []variable) variable { return autograd.SDDMM(t, p, x[0], x[1]).Values() }
		differentiate(c, "plain", product, shape{entries}, shape{rows, width}, shape{width, cols})
		differentiate(c, "heads and a batch", product, shape{2, 2, entries}, shape{2, rows, 1}, shape{2, 1, 1, cols})

		scaled := func(t tape, x []variable) variable {
			return autograd.SDDMMScaled(t, autograd.NewSparse(t, p, x[0]), x[1], x[2].T()).Values()
		}
		differentiate(c, "scaled", scaled, shape{entries}, shape{entries}, shape{rows, width}, shape{cols, width})
		differentiate(c, "scaled by heads", scaled, shape{2, entries}, shape{2, entries}, shape{rows, 1}, shape{cols, 1})
		differentiate(c, "heads scaled alike", scaled, shape{2, entries}, shape{entries}, shape{2, rows, 1}, shape{cols, 1})
		differentiate(c, "scaled by no values", func(t tape, x []variable) variable {
			return autograd.SDDMMScaled(t, autograd.NewSparse[float64](t, p, nil), x[0], x[1]).Values()
		}, shape{entries}, shape{rows, 1}, shape{1, cols})

		for _, op := range []sddmm.Op{sddmm.Add, sddmm.Subtract, sddmm.Multiply} {
			join := func(t tape, x []variable) variable { return autograd.Edgewise(t, op, p, x[0], x[1]) }
			differentiate(c, fmt.Sprint("Edgewise ", op), join, shape{entries, width}, shape{rows, width}, shape{cols, width})
			differentiate(c, fmt.Sprint("Edgewise batch ", op), join, shape{2, entries, 1}, shape{2, rows, 1}, shape{cols, 1})
		}
	})
}

func TestRows(t *testing.T) {
	onPatterns(t, func(c *gputest.Case, p *csr.Pattern) {
		for _, test := range []struct {
			name   string
			result shape
			op     func(t tape, a sparse) variable
		}{
			{"RowSoftmax", shape{entries}, func(t tape, a sparse) variable { return autograd.RowSoftmax(t, a).Values() }},
			{"RowSum", shape{rows}, autograd.RowSum[float64]},
			{"RowMax", shape{rows}, autograd.RowMax[float64]},
			{"ToDense", shape{rows, cols}, autograd.ToDense[float64]},
		} {
			f := func(t tape, x []variable) variable { return test.op(t, autograd.NewSparse(t, p, x[0])) }
			differentiate(c, test.name, f, test.result, shape{entries})
			differentiate(c, test.name+" of heads", f, append(shape{2}, test.result...), shape{2, entries})
		}
		scale := func(t tape, x []variable) variable {
			return autograd.ScaleRows(t, autograd.NewSparse(t, p, x[0]), x[1]).Values()
		}
		differentiate(c, "ScaleRows", scale, shape{entries}, shape{entries}, shape{rows})
		differentiate(c, "ScaleRows of heads", scale, shape{2, 2, entries}, shape{2, entries}, shape{2, 1, rows})
		differentiate(c, "ScaleRows of no values", func(t tape, x []variable) variable {
			return autograd.ScaleRows(t, autograd.NewSparse[float64](t, p, nil), x[0]).Values()
		}, shape{entries}, shape{rows})
		differentiate(c, "Sample", func(t tape, x []variable) variable {
			return autograd.Sample(t, p, x[0]).Values()
		}, shape{2, entries}, shape{2, rows, cols})
	})
}

func TestAttention(t *testing.T) {
	onPatterns(t, func(c *gputest.Case, p *csr.Pattern) {
		differentiate(c, "node-major", func(t tape, x []variable) variable {
			q, k := x[0].Permute(1, 0, 2), x[1].Permute(1, 0, 2)
			weights := autograd.RowSoftmax(t, autograd.SDDMM(t, p, q, k.T()))
			return autograd.SpMM(t, weights, k).Permute(1, 0, 2).Reshape(rows, -1)
		}, shape{rows, 2 * width}, shape{rows, 2, width}, shape{cols, 2, width})
	})
}

func TestChosenPatterns(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		x, weights := input(c, []float64{3, 0, -1, 0, 2, 5}, 2, 3), input(c, []float64{1, 2, 3, 4, 5, 6}, 2, 3)
		dx := gputest.Output[float64](c, gputest.Transposed, nil, 2, 3)
		check := func(choose func(t tape, x variable) sparse, want ...float64) {
			c.Call(func(h *handle.Handle) error {
				t := autograd.NewTape(h, autograd.Options{})
				defer t.Close()
				chosen := autograd.ToDense(t, choose(t, autograd.Watch(t, x, dx)))
				return t.Backward(autograd.Sum(t, autograd.Mul(t, chosen, autograd.Const(t, weights))))
			})
			gputest.Equal(c, dx, want)
		}
		check(autograd.FromDense[float64], 1, 0, 3, 0, 5, 6)
		check(func(t tape, x variable) sparse { return autograd.TopK(t, x, 1) }, 1, 0, 0, 0, 0, 6)
		never := math.Inf(-1)
		causal := input(c, []float64{0, never, never, 0, 0, never}, 2, 3)
		check(func(t tape, x variable) sparse {
			return autograd.TopK(t, autograd.Add(t, x, autograd.Const(t, causal)), 2)
		}, 1, 0, 0, 4, 5, 0)
	})
}

func TestTieGoesToLowestColumn(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		p, t := pattern(c, 1, 3, []int{0, 0, 0}, []int{0, 1, 2}), newTape(c, autograd.Options{})
		x, dx := watch(c, t, []float64{5, 5, 1}, 3)
		values, dvalues := watch(c, t, []float64{5, 5, 1}, 3)
		ofMessages := autograd.Reduce(t, autograd.NewSparse[float64](t, p, nil), x, reduceOptions{Reduction: spmm.Max})
		ofValues := autograd.RowMax(t, autograd.NewSparse(t, p, values))
		c.Must(t.Backward(autograd.AddScaled(t, 6, ofMessages, 6, ofValues)))
		gputest.Equal(c, dx, []float64{6, 0, 0})
		gputest.Equal(c, dvalues, []float64{6, 0, 0})
	})
}

func TestMaskedRowsHaveZeroGradients(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		p, t := pattern(c, 4, 2, []int{0, 0, 2, 2, 3, 3}, []int{0, 1, 0, 1, 0, 1}), newTape(c, autograd.Options{})
		masked := math.Inf(-1)
		scores, dscores := watch(c, t, []float64{0, 0, masked, masked, masked, 0}, 6)
		v, dv := watch(c, t, []float64{2, 6}, 2)
		y := autograd.SpMM(t, autograd.RowSoftmax(t, autograd.NewSparse(t, p, scores)), v)
		y.Keep()
		c.Must(t.Backward(autograd.Sum(t, y)))
		gputest.Equal(c, y.Value(), []float64{4, 0, 0, 6})
		gputest.Equal(c, dscores, []float64{-1, 1, 0, 0, 0, 0})
		gputest.Equal(c, dv, []float64{0.5, 1.5})
	})
}

func TestGradientMemoryGrowsWithEntries(t *testing.T) {
	const nodes = 200_000
	gputest.RunWith(t, handle.Options{MemoryLimit: 32 << 20}, func(c *gputest.Case) {
		p, t := pattern(c, nodes, nodes, []int{7}, []int{nodes - 1}), newTape(c, autograd.Options{})
		value, dvalue := watch(c, t, []float64{2}, 1)
		x := autograd.Const(t, input(c, []float64{3})).Broadcast(nodes)
		c.Must(t.Backward(autograd.Sum(t, autograd.SpMM(t, autograd.NewSparse(t, p, value), x))))
		gputest.Equal(c, dvalue, []float64{3})
	})
}
