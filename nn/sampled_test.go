package nn_test

import (
	"errors"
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

// checkBlocks has batches with all the neighbours give each node's row of the whole graph's result, and together
// its gradients. Their steps are captured, which shows that nothing in them waits.
func checkBlocks(c *gputest.Case, e nn.TypedEdges, x *sample.Features[float64], m *nn.Model[float64], whole *autograd.Tape, want var64, forward func(*autograd.Tape, *sample.Batch[float64]) var64) {
	c.Helper()
	nodes := make([]int32, e.Targets)
	for i := range nodes {
		nodes[i] = int32(i)
	}
	g := closing(c, must(sample.NewTypedGraph[float64](c.H, e, sample.GraphOptions{})))
	loader := closing(c, must(sample.NewLoader(c.H, g, x, nodes, sample.LoaderOptions{Fanout: []int{sample.All, sample.All}, Batch: 4, InOrder: true})))
	gradients := func() (all []float64) {
		for _, p := range m.Params() {
			all = append(all, gputest.Values(c, p.Grad)...)
		}
		return all
	}
	rows := gputest.Values(c, want.Value())
	c.Must(whole.Backward(autograd.Sum(whole, want)))
	left := gradients()
	var got []float64
	for b, err := range loader.Epoch(0) {
		c.Must(err)
		y := closing(c, must(dense.Zeros[float64](c.H, b.Total, len(rows)/len(nodes))))
		step := must(c.H.Capture(func(h *handle.Handle) error {
			t := autograd.NewTape(h, autograd.Options{})
			defer t.Close()
			result := forward(t, b)
			t.Fail(dense.Copy(h, y, result.Value()))
			return t.Backward(autograd.Sum(t, result))
		}))
		c.Must(step.Replay())
		c.Must(step.Close())
		got = append(got, gputest.Values(c, y)...)
		floats.Sub(left, gradients())
	}
	if !floats.EqualApprox(got, rows, 1e-12) || !(floats.Norm(left, 2) < 1e-10) {
		c.Errorf("the batches give %v, and the whole graph %v; the gradients differ by %v", got, rows, floats.Norm(left, 2))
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
		checkBlocks(c, e, must(sample.ByType(features...)), m, whole, want, func(t *autograd.Tape, b *sample.Batch[float64]) var64 {
			for kind, nodes := range b.Types {
				x[kind] = autograd.Const(t, nodes.Features)
			}
			block := func(i int) *nn.TypedGraph[float64] {
				return closing(c, must(nn.BlockGraph(t.Handle(), library, b.Blocks[i].List)))
			}
			return autograd.Concat(t, 0, second.Forward(t, block(1), first.Forward(t, block(0), x))...)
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
			checkBlocks(c, e, nil, m, whole, want, func(t *autograd.Tape, b *sample.Batch[float64]) var64 {
				list := b.Blocks[0].List
				y := first.ForwardNodes(t, closing(c, must(nn.NodeRelations(t.Handle(), list, b.Nodes, e.Sources))), b.Nodes.Slice(0, 0, list.Targets))
				return second.Forward(t, closing(c, must(nn.BlockRelations(t.Handle(), b.Blocks[1].List))), y)
			})
			r := &refuser{c: c}
			r.refused(handle.ErrShape, "for 30 targets", func() var64 { return first.ForwardNodes(r.t, prepare(e), closing(c, must(dense.Zeros[int32](c.H, 3)))) })
		}
	})
}

func TestRefusalsOfBlocks(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		e := largeLibrary(10)
		b := closing(c, must(closing(c, must(sample.NewTypedGraph[float64](c.H, e, sample.GraphOptions{}))).Sample(c.H, e.Target[:1], []int{sample.All}, 0)))
		list, other := b.Blocks[0].List, nn.Schema{Nodes: slices.Clone(library.Nodes), Edges: library.Edges}
		slices.Reverse(other.Nodes)
		layer, r := nn.NewRGCN(newModel(c, 1), "l", list.Sources, 2, e.Relations, nn.RGCNOptions{}), &refuser{c: c}
		failing := func(_ any, err error) var64 {
			r.t.Fail(err)
			return nil
		}
		r.refused(handle.ErrArgument, "nn.BlockGraph: an edge is of the type", func() var64 { return failing(nn.BlockGraph(c.H, other, list)) })
		r.refused(handle.ErrArgument, "nn.BlockRelations: the list is nil", func() var64 { return failing(nn.BlockRelations[float64](c.H, nil)) })
		r.refused(handle.ErrArgument, "must come from NodeRelations", func() var64 {
			return layer.ForwardFeatureless(r.t, closing(c, must(nn.BlockRelations(c.H, list))))
		})

		// A node past the total must not be taken for one of the next relation.
		tape, nodes := closing(c, autograd.NewTape(c.H, autograd.Options{})), slices.Repeat([]int32{int32(list.Sources)}, list.Sources)
		beyond := closing(c, must(nn.NodeRelations(c.H, list, autograd.Indices(tape, nodes), list.Sources)))
		if _, err := layer.ForwardNodes(tape, beyond, autograd.Indices(tape, []int32{0})).Value().ToSlice(c.H); !errors.Is(err, handle.ErrArgument) {
			c.Errorf("nodes past the total give the error %v", err)
		}
		_ = c.H.Sync() // The matrices that the layer has not used report them too.
	})
}
