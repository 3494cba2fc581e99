package autograd_test

import (
	"errors"
	"math"
	"testing"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
	"github.com/edgewise-go/edgewise/sddmm"
	"github.com/edgewise-go/edgewise/spmm"
)

// throughSparseCalls writes the gradients of a loss that takes every call on a pattern.
func throughSparseCalls(h *handle.Handle, p *csr.Pattern, topK func(tape, variable, int) *autograd.Sparse[float64], values, dValues, x, dx *dense.Tensor[float64]) error {
	t := autograd.NewTape(h, autograd.Options{})
	a, z := autograd.NewSparse(t, p, autograd.Watch(t, values, dValues)), autograd.Watch(t, x, dx)
	scores := autograd.ScaleRows(t, autograd.SDDMMScaled(t, a, z, z.T()), autograd.Add(t, autograd.RowSum(t, a), autograd.RowMax(t, a.T())))
	y := autograd.SpMM(t, autograd.RowSoftmax(t, scores).T(), z)
	y = autograd.Reduce(t, a, y, autograd.ReduceOptions[float64]{Reduction: spmm.Mean, Edges: autograd.Edgewise(t, sddmm.Multiply, p, y, z)})
	y = autograd.SpMM(t, topK(t, autograd.Add(t, autograd.ToDense(t, a), autograd.MatMul(t, z, z.T())), 2), y)
	err := t.Backward(autograd.Add(t, autograd.Sum(t, autograd.Mul(t, y, y)), autograd.Mean(t, scores.Values())))
	return errors.Join(err, t.Close())
}

func TestAPaddedPatternHasTheGradientsOfTheExactOne(t *testing.T) {
	const nodes, capacity, width = 9, 40, 3
	gputest.Run(t, func(c *gputest.Case) {
		i, j, values := sparsetest.Zeros[int32](c, capacity), sparsetest.Zeros[int32](c, capacity), sparsetest.Zeros[float64](c, capacity)
		x, dx, dValues := gputest.Input[float64](c, gputest.Contiguous, nil, nodes, width), sparsetest.Zeros[float64](c, nodes, width), sparsetest.Zeros[float64](c, capacity)
		recording, err := c.H.Capture(func(h *handle.Handle) error {
			p, err := csr.FromPaddedEdges(h, nil, nodes, nodes, i, j)
			return throughSparseCalls(h, sparsetest.Own(c, p, err), autograd.PaddedTopK, values, dValues, x, dx)
		})
		sparsetest.Own(c, recording, err)
		for _, lengths := range [][]int{{3, 0, 5}, {1, 2}} {
			g := sparsetest.Scattered(nodes, sparsetest.Cycle(nodes, lengths...)...)
			first := values.Slice(0, 0, g.Entries())
			c.Must(errors.Join(dense.Fill(c.H, i, -1), dense.Fill(c.H, j, -1), dense.Fill(c.H, values, math.NaN()),
				i.Slice(0, 0, g.Entries()).SetSlice(c.H, g.Row), j.Slice(0, 0, g.Entries()).SetSlice(c.H, g.Col),
				first.SetSlice(c.H, c.Random(g.Entries())), recording.Replay()))
			wantValues, wantX := sparsetest.Zeros[float64](c, capacity), sparsetest.Zeros[float64](c, nodes, width)
			c.Must(throughSparseCalls(c.H, sparsetest.Pattern(c, g), autograd.TopK, first, wantValues.Slice(0, 0, g.Entries()), x, wantX))
			for _, pair := range [][2]*dense.Tensor[float64]{{dValues, wantValues}, {dx, wantX}} {
				got := gputest.Values(c, pair[0])
				for k, want := range gputest.Values(c, pair[1]) {
					if !(math.Abs(got[k]-want) <= 1e-12) {
						c.Errorf("%v: element %d of the gradient of %v is %v, want %v", g, k, pair[0].Shape(), got[k], want)
					}
				}
			}
		}
	})
}
