package nn_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/nn"
	"github.com/edgewise-go/edgewise/sample"
)

// largeLibrary has so many nodes of each type of the library, one type after another.
func largeLibrary(each int) nn.TypedEdges {
	e, random := nn.TypedEdges{Sources: 3 * each, Targets: 3 * each, Relations: len(library.Edges)}, rand.New(rand.NewPCG(1, 2))
	for node := range e.Sources {
		e.NodeType = append(e.NodeType, int32(node/each))
	}
	of := func(kind string) int32 { return int32(slices.Index(library.Nodes, kind)*each + random.IntN(each)) }
	for k := range 4 * each {
		r := k % e.Relations
		e.Source, e.Target, e.Relation = append(e.Source, of(library.Edges[r].From)), append(e.Target, of(library.Edges[r].To)), append(e.Relation, int32(r))
	}
	return e
}

// checkBlocks has batches with all the neighbours give each node's row of the whole graph's result.
func checkBlocks(c *gputest.Case, e nn.TypedEdges, x *sample.Features[float64], whole []float64, forward func(*autograd.Tape, *sample.Batch[float64]) var64) {
	c.Helper()
	nodes := make([]int32, e.Targets)
	for i := range nodes {
		nodes[i] = int32(i)
	}
	g := closing(c, must(sample.NewTypedGraph[float64](c.H, e, sample.GraphOptions{})))
	loader := closing(c, must(sample.NewLoader(c.H, g, x, nodes, sample.LoaderOptions{Fanout: []int{sample.All, sample.All}, Batch: 4, InOrder: true})))
	var got []float64
	for b, err := range loader.Epoch(0) {
		c.Must(err)
		t := autograd.NewTape(c.H, autograd.Options{})
		y := forward(t, b)
		got = append(got, gputest.Values(c, y.Value())...)
		c.Must(t.Backward(autograd.Sum(t, y)))
		c.Must(t.Close())
	}
	if !floats.EqualApprox(got, whole, 1e-12) {
		c.Errorf("the batches give %v, and the whole graph %v", got, whole)
	}
}

func TestHGTOnBlocksGivesTheWholeGraphsResult(t *testing.T) {
	const each = 10
	gputest.Run(t, func(c *gputest.Case) {
		m, e, whole := newModel(c, 1), largeLibrary(each), closing(c, autograd.NewTape(c.H, autograd.Options{}))
		first, second := nn.NewHGT(m, "first", library, libraryWidths, 4, nn.HGTOptions{Heads: 2}), nn.NewHGT(m, "second", library, []int{4, 4, 4}, 4, nn.HGTOptions{})
		var x []var64
		var features []*sample.Features[float64]
		for _, width := range libraryWidths {
			values := c.Random(each * width)
			x = append(x, autograd.Const(whole, closing(c, must(dense.FromSlice(c.H, values, each, width)))))
			features = append(features, must(sample.FromSlice(values, each, width)))
		}
		prepare := func(e nn.TypedEdges) *nn.TypedGraph[float64] {
			return closing(c, must(nn.NewTypedGraph[float64](c.H, library, e)))
		}
		want := autograd.Concat(whole, 0, second.Forward(whole, prepare(e), first.Forward(whole, prepare(e), x))...)
		checkBlocks(c, e, must(sample.ByType(features...)), gputest.Values(c, want.Value()), func(t *autograd.Tape, b *sample.Batch[float64]) var64 {
			for kind, nodes := range b.Types {
				x[kind] = autograd.Const(t, nodes.Features)
			}
			return autograd.Concat(t, 0, second.Forward(t, prepare(*b.Blocks[1].List), first.Forward(t, prepare(*b.Blocks[0].List), x))...)
		})
	})
}

func TestRGCNOnBlocksGivesTheWholeGraphsResult(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, bases := range []int{0, 2} {
			m, e, whole := newModel(c, 1), largeLibrary(10), closing(c, autograd.NewTape(c.H, autograd.Options{}))
			e.Weight, e.Sum = c.Random(len(e.Source)), bases > 0
			first, second := nn.NewRGCN(m, "first", e.Sources, 3, e.Relations, nn.RGCNOptions{Bases: bases}), nn.NewRGCN(m, "second", 3, 2, e.Relations, nn.RGCNOptions{})
			prepare := func(e nn.TypedEdges) *nn.Relations[float64] {
				return closing(c, must(nn.NewRelations[float64](c.H, e)))
			}
			want := second.Forward(whole, prepare(e), first.ForwardFeatureless(whole, prepare(e)))
			checkBlocks(c, e, nil, gputest.Values(c, want.Value()), func(t *autograd.Tape, b *sample.Batch[float64]) var64 {
				block, nodes := *b.Blocks[0].List, must(b.Nodes.ToSlice(c.H))
				block.Sources, block.NodeType = e.Sources, nil
				for k, source := range block.Source {
					block.Source[k] = nodes[source]
				}
				return second.Forward(t, prepare(*b.Blocks[1].List), first.ForwardNodes(t, prepare(block), b.Nodes.Slice(0, 0, block.Targets)))
			})
			r := &refuser{c: c}
			r.refused(handle.ErrShape, "for 30 targets", func() var64 { return first.ForwardNodes(r.t, prepare(e), closing(c, must(dense.Zeros[int32](c.H, 3)))) })
		}
	})
}
