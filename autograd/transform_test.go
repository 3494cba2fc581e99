package autograd_test

import (
	"math"
	"testing"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
)

func TestTransformsPassGradientsThroughValues(t *testing.T) {
	type sparse = *autograd.Sparse[float64]
	first := func(a sparse, _ *dense.Tensor[int32]) sparse { return a }
	gputest.Run(t, func(c *gputest.Case) {
		p := pattern(c, 4, 4, []int{0, 0, 1, 1, 1, 3, 3}, []int{1, 3, 0, 1, 2, 0, 1})
		mask, nodes := indices(c, 1, 0, 1, 1, 0, 1, 1), indices(c, 3, 1, -1, 0)
		for name, f := range map[string]func(t tape, a sparse) sparse{
			"KeepEdges":    func(t tape, a sparse) sparse { return first(autograd.KeepEdges(t, a.T(), mask)) },
			"Subgraph":     func(t tape, a sparse) sparse { return first(autograd.Subgraph(t, a, nodes, 0)) },
			"AddSelfLoops": func(t tape, a sparse) sparse { return first(autograd.AddSelfLoops(t, a)) },
			"Symmetric":    func(t tape, a sparse) sparse { return autograd.Normalize(t, a, csr.Symmetric) },
			"ByRows":       func(t tape, a sparse) sparse { return autograd.Normalize(t, a.T(), csr.ByRows) },
			"in a row": func(t tape, a sparse) sparse {
				return autograd.Normalize(t, first(autograd.AddSelfLoops(t, first(autograd.KeepEdges(t, a, mask)))), csr.Symmetric)
			},
		} {
			differentiate(c, name, func(t tape, x []variable) variable {
				return autograd.ToDense(t, f(t, autograd.NewSparse(t, p, autograd.Exp(t, x[0]))))
			}, shape{2, 4, 4}, shape{2, 7})
		}
	})
}

func TestOnlyMissingLoopsAreAdded(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		t, p := newTape(c, inference), pattern(c, 2, 2, []int{0, 0, 1}, []int{0, 1, 0})
		looped, _ := autograd.AddSelfLoops(t, autograd.NewSparse(t, p, autograd.FromSlice(t, []float64{3, 1, 1}, 3)))
		y, want := autograd.ToDense(t, autograd.Normalize(t, looped, csr.Symmetric)), []float64{0.75, math.Sqrt(0.125), math.Sqrt(0.125), 0.5}
		c.Must(t.Err())
		gputest.Expect(c, y.Value(), gputest.Want{Values: want, Magnitudes: want, Terms: 4})
	})
}

func TestOnlyTrainingDropsEdges(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		p := pattern(c, 2, 2, []int{0, 0, 1}, []int{0, 1, 0})
		r, err := dense.NewRandom(c.H, 1)
		sparsetest.Own(c, r, err)
		for options, want := range map[autograd.Options]float64{{}: 0, {Eval: true}: 3} {
			t := newTape(c, options)
			kept, _ := autograd.DropEdges(t, autograd.NewSparse[float64](t, p, nil), r, 1, csr.DropOptions{})
			c.Must(t.Err())
			gputest.Equal(c, kept.Pattern().Count(), []float64{want})
		}
	})
}

// The last two points are padding, so they get neither neighbours nor loops, and count in no mean.
func TestGraphsOfPaddedPoints(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		t := newTape(c, inference)
		x := autograd.Padded(t, autograd.FromSlice(t, []float64{1, 3, 8, 9, 9}, 5, 1), indices(c, 3))
		a, entries := autograd.AddSelfLoops(t, autograd.KNN(t, x, 1, csr.NeighborOptions[float64]{}))
		sums := autograd.SpMM(t, a, x)
		mean := autograd.Mean(t, sums)
		c.Must(t.Err())
		gputest.Equal(c, entries, []float64{5, 0, 1, 6, 2, 7, 0, 0, 0, 0})
		gputest.Equal(c, sums.Value(), []float64{4, 4, 11, 0, 0})
		gputest.Expect(c, mean.Value(), gputest.Want{Values: []float64{19.0 / 3}, Magnitudes: []float64{7}, Terms: 3})
	})
}

// The queries are as many as the capacity of the points, and none of them is padding.
func TestPlainQueriesOfPaddedPoints(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		t := newTape(c, inference)
		x := autograd.Padded(t, autograd.FromSlice(t, []float64{1, 8, 9}, 3, 1), indices(c, 2))
		queries := input(c, []float64{0, 7, 2}, 3, 1)
		a := autograd.KNN(t, x, 1, csr.NeighborOptions[float64]{Queries: queries})
		mask, err := attention.FromPattern(c.H, a.Pattern())
		sparsetest.Own(c, mask, err)
		nearest, attended := autograd.SpMM(t, a, x), autograd.Attention(t, mask, autograd.Const(t, queries), x, x, autograd.AttentionOptions[float64]{})
		c.Must(t.Err())
		gputest.Equal(c, nearest.Value(), []float64{1, 8, 1})
		gputest.Expect(c, attended.Value(), gputest.Want{Values: []float64{1, 8, 1}, Magnitudes: []float64{8, 8, 8}, Terms: 4})
	})
}

// The zeros in the padding of the columns are no edges from node 0.
func TestColumnsOfAPaddedPatternArePadded(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		p, err := csr.FromPaddedEdges(c.H, nil, 2, 2, indices(c, 0, -1, 1, -1), indices(c, 1, -1, 0, -1))
		sparsetest.Own(c, p, err)
		t := newTape(c, inference)
		x := autograd.FromSlice(t, []float64{1, 10}, 2)
		y := autograd.ScatterAdd(t, x, 0, p.ColIdx(), autograd.Gather(t, x, 0, p.ColIdx()))
		c.Must(t.Err())
		gputest.Equal(c, y.Value(), []float64{2, 20})
	})
}

func TestBackwardRefusesAPatternThatWasReplayedSince(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		var p *csr.Pattern
		ends := indices(c, 0, 1)
		build, err := c.H.Capture(func(h *handle.Handle) (err error) {
			p, err = csr.FromPaddedEdges(h, nil, 2, 2, ends, ends)
			return err
		})
		sparsetest.Own(c, build, err)
		defer p.Close()
		c.Must(build.Replay())
		mask, err := attention.FromPattern(c.H, p)
		sparsetest.Own(c, mask, err)
		for name, f := range map[string]func(t tape, x variable) variable{
			"SpMM": func(t tape, x variable) variable { return autograd.SpMM(t, autograd.NewSparse[float64](t, p, nil), x) },
			"Attention": func(t tape, x variable) variable {
				return autograd.Attention(t, mask, x, x, x, autograd.AttentionOptions[float64]{})
			},
		} {
			for _, replays := range []bool{false, true} {
				t := newTape(c, autograd.Options{})
				x, _ := watch(c, t, []float64{1, 2}, 2, 1)
				loss := autograd.Sum(t, f(t, x))
				if replays {
					c.Must(build.Replay())
				}
				if err := t.Backward(loss); (err != nil) != replays {
					c.Errorf("%s, with a replay %v: the error is %v", name, replays, err)
				}
			}
		}
	})
}

func TestGraphsThatAreLeftWithoutEdges(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		t := newTape(c, inference)
		five, none := autograd.FromSlice(t, []float64{5}, 1), indices(c, -1)
		one := autograd.NewSparse(t, pattern(c, 2, 2, []int{0}, []int{1}), five)
		p, err := csr.FromPaddedEdges(c.H, nil, 2, 2, none, none)
		sparsetest.Own(c, p, err)
		dropped, entries := autograd.KeepEdges(t, one, indices(c, 0))
		apart, _ := autograd.Subgraph(t, one, indices(c, 1), 0)
		empty, _ := autograd.Subgraph(t, autograd.NewSparse(t, pattern(c, 2, 2, nil, nil), five.Slice(0, 0, 0)), indices(c, 1, 0), 4)
		for name, values := range map[string]variable{
			"the one edge is dropped": autograd.Exp(t, dropped.Values()),
			"its features":            autograd.Gather(t, five, 0, entries),
			"one of its ends is kept": apart.Values(),
			"it is padding":           autograd.NewSparse(t, p, five).Values(),
			"a lone point":            autograd.Exp(t, autograd.KNN(t, five.Reshape(1, 1), 3, csr.NeighborOptions[float64]{}).Values()),
			"a subgraph of no edges":  empty.Values(),
		} {
			if sum := gputest.Values(c, autograd.Sum(t, values).Value()); sum[0] != 0 {
				c.Errorf("%s: the sum over the entries is %v", name, sum[0])
			}
		}
	})
}
