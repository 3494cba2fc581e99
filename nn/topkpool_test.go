package nn_test

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/nn"
)

func membersOn[T dense.Float](c *gputest.Case, t *autograd.Tape, sizes ...int) *autograd.Sparse[T] {
	return autograd.ConstSparse(t, closing(c, must(csr.Upload(c.H, must(nn.Membership[T](sizes))))))
}

func TestTopKPoolChooses(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		tryChoosing[float64](c)
		tryChoosing[float32](c)
		tryChoosing[half.BFloat16](c)
		tryChoosing[half.Float16](c)
	})
}

func tryChoosing[T dense.Float](c *gputest.Case) {
	nan, inf := math.NaN(), math.Inf(1)
	for _, test := range []struct {
		options      nn.TopKPoolOptions
		sizes        []int
		scores       []float64
		kept, starts []int32
	}{
		{nn.TopKPoolOptions{}, []int{3, 0, 1, 2}, []float64{1, 3, 2, -5, 7, 8}, []int32{1, 2, 3, 5}, []int32{0, 2, 2, 3, 4}},
		{nn.TopKPoolOptions{Nodes: 2}, []int{1, 4}, []float64{0, 1, 2, 1, 1}, []int32{0, 2, 1}, []int32{0, 1, 3}},
		{nn.TopKPoolOptions{Nodes: 1}, []int{2}, []float64{40, 50}, []int32{1}, []int32{0, 1}}, // Both gates are 1.
		{nn.TopKPoolOptions{Ratio: 1}, []int{4}, []float64{-inf, inf, nan, 0}, []int32{2, 1, 3, 0}, []int32{0, 4}},
		{nn.TopKPoolOptions{Ratio: 0.07}, []int{100}, make([]float64, 100), []int32{0, 1, 2, 3, 4, 5, 6}, []int32{0, 7}},
		{nn.TopKPoolOptions{}, []int{0}, []float64{}, nil, []int32{0, 0}},
	} {
		t, n := newTape(c, autograd.Options{}), len(test.scores)
		l := nn.NewTopKPool(closing(c, nn.NewModel[T](c.H, 1)), "l", 1, test.options)
		c.Must(dense.Fill(c.H, l.Weight.Value, 2))
		loops := membersOn[T](c, t, slices.Repeat([]int{1}, n)...)
		p := l.Forward(t, loops, membersOn[T](c, t, test.sizes...), autograd.FromSlice(t, gputest.Round[T](test.scores), n, 1))
		c.Must(t.Err())
		starts, _, _ := must(p.Members.Value().Download(c.H)).Raw()
		nodes, entries := must(p.Nodes.ToSlice(c.H))[:starts[len(test.sizes)]], must(p.Entries.ToSlice(c.H))[:must(p.Graph.Pattern().Count().At(c.H))]
		if !slices.Equal(nodes, test.kept) || !slices.Equal(entries, test.kept) || !slices.Equal(starts, test.starts) {
			c.Errorf("%+v: got the nodes %v, the loops %v and the starts %v", test, nodes, entries, starts)
		}
		c.Must(t.Backward(autograd.Sum(t, autograd.SpMM(t, p.Graph, p.X))))
	}
}

// The graph is a transposed view with two heads of learned weights.
func TestTopKPoolsGradients(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		s := newScene[float64](c, form{rows: sceneNodes, in: 3})
		l, weights := nn.NewTopKPool(s.m, "l", 3, nn.TopKPoolOptions{Ratio: 0.8}), s.m.NewParam("weights", nn.Glorot, 2, len(sceneSources))
		c.Must(s.x.Value.SetSlice(c.H, c.Random(s.x.Value.Len())))
		loss := func(t *autograd.Tape) var64 {
			a := autograd.NewSparse(t, s.graph.Pattern(), weights.Var(t)).T()
			p := l.Forward(t, a, membersOn[float64](c, t, 5, 1), s.x.Var(t))
			want := autograd.Gather(t, autograd.Gather(t, autograd.ToDense(t, a), 1, p.Nodes), 2, p.Nodes)
			c.Must(t.Err())
			gputest.Equal(c, autograd.ToDense(t, p.Graph).Value(), gputest.Values(c, want.Value()))
			return autograd.Sum(t, autograd.Sin(t, autograd.SpMM(t, p.Graph, p.X)))
		}
		t := newTape(c, autograd.Options{})
		c.Must(t.Backward(loss(t)))
		for _, p := range s.m.Params() {
			grad := gputest.Values(c, p.Grad)
			if floats.Norm(grad, 1) == 0 {
				c.Errorf("%s has no gradient", p.Name)
			}
			gputest.Gradient(c, p.Value, grad, func() float64 {
				return gputest.Values(c, loss(newTape(c, autograd.Options{Inference: true})).Value())[0]
			})
		}
	})
}

func TestTopKPoolGivesPyGsResultsAndGradients(t *testing.T) {
	comparePyG(t, "topk", func(m *nn.Model[float32]) pygPass {
		layers := map[string]*nn.TopKPool[float32]{
			"ratio": nn.NewTopKPool(m, "ratio", 3, nn.TopKPoolOptions{Ratio: 0.7}), "number": nn.NewTopKPool(m, "number", 3, nn.TopKPoolOptions{Nodes: 3}),
		}
		return func(in pygInputs) map[string]var32 {
			t, x, results := in.t, in.watch("x"), map[string]var32{}
			graph := in.matrix(must(hostcsr.FromCOO[float32](11, 11, in.list("target"), in.list("source"), nil)))
			a := autograd.NewSparse(t, graph.Pattern(), in.watch("weights"))
			for _, name := range []string{"ratio", "number"} {
				p := layers[name].Forward(t, a, membersOn[float32](in.c, t, 5, 2, 4), x)
				kept := int(must(p.X.Count().At(in.c.H)))
				results[name+".x"], results[name+".sums"] = p.X.Unpadded().Slice(0, 0, kept), nn.SumPool(t, p.Members, p.X)
				results[name+".graph"] = autograd.ToDense(t, p.Graph).Unpadded().Slice(0, 0, kept).Slice(1, 0, kept)
			}
			return results
		}
	})
}

func TestTopKPoolRefuses(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		s, r := newScene[float64](c, form{rows: sceneNodes, in: 3}), &refuser{c: c}
		l := nn.NewTopKPool(s.m, "l", 3, nn.TopKPoolOptions{})
		a := func() *autograd.Sparse[float64] { return autograd.ConstSparse(r.t, s.graph) }
		r.refused(handle.ErrShape, "members 1x5", func() var64 { return l.Forward(r.t, a(), membersOn[float64](c, r.t, 5), r.input(6, 3)).X })
		r.refused(handle.ErrShape, "x is [6 2]", func() var64 { return l.Forward(r.t, a(), membersOn[float64](c, r.t, 6), r.input(6, 2)).X })
		r.refused(handle.ErrArgument, "exactly one graph", func() var64 { return l.Forward(r.t, a(), a(), r.input(6, 3)).X })
	})
}

// Two layers are captured, and each replay keeps other nodes, of a batch that is divided in another way.
func TestTopKPoolIsCaptured(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		s := newScene[float64](c, form{rows: sceneNodes, in: 3})
		first, second := nn.NewTopKPool(s.m, "first", 3, nn.TopKPoolOptions{Ratio: 0.7}), nn.NewTopKPool(s.m, "second", 3, nn.TopKPoolOptions{})
		graphs, nodes := closing(c, must(dense.Zeros[int32](c.H, sceneNodes))), closing(c, must(dense.FromSlice(c.H, []int32{0, 1, 2, 3, 4, 5}, sceneNodes)))
		pass := func(h *handle.Handle) error {
			members := must(csr.FromPaddedEdges(h, nil, 2, sceneNodes, graphs, nodes))
			defer members.Close()
			t := autograd.NewTape(h, autograd.Options{})
			defer t.Close()
			p := first.Forward(t, autograd.ConstSparse(t, s.graph), autograd.NewSparse[float64](t, members, nil), s.x.Var(t))
			p = second.Forward(t, p.Graph, p.Members, autograd.Add(t, p.X, autograd.SpMM(t, p.Graph, p.X)))
			return t.Backward(autograd.Sum(t, autograd.Sin(t, nn.MeanPool(t, p.Members, p.X))))
		}
		recording := closing(c, must(c.H.Capture(pass)))
		for _, division := range [][]int32{{0, 0, 0, 0, 0, 0}, {0, 1, 1, 0, 1, 1}, {1, 1, 1, 0, 0, 0}} {
			c.Must(cmp.Or(graphs.SetSlice(c.H, division), s.x.Value.SetSlice(c.H, c.Random(s.x.Value.Len())), recording.Replay()))
			replayed := gputest.Values(c, s.x.Grad)
			c.Must(pass(c.H))
			if gputest.Equal(c, s.x.Grad, replayed); floats.Norm(replayed, 1) == 0 {
				c.Errorf("%v: x has no gradient", division)
			}
		}
	})
}
