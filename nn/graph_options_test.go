package nn_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/nn"
)

func TestGraphLayersStartAsPyGsDo(t *testing.T) {
	const in, out, heads = 100, 64, 4
	glorot := func(rows, cols float64) float64 { return math.Sqrt(6 / (rows + cols)) }
	gputest.Run(t, func(c *gputest.Case) {
		m := newModel(c, 1)
		nn.NewSAGE(m, "sage", in, out, nn.SAGEOptions{})
		nn.NewGAT(m, "gat", in, out, nn.GATOptions{Heads: heads})
		nn.NewGATv2(m, "v2", in, out, nn.GATOptions{Heads: heads})
		nn.NewTransformer(m, "transformer", in, out, nn.TransformerOptions{})
		nn.NewRGCN(m, "rgcn", in, out, 30, nn.RGCNOptions{Bases: 5})
		for name, bound := range map[string]float64{
			"sage": 0.1, "transformer": 0.1,
			"gat.weight": glorot(in, heads*out), "gat.attention": glorot(heads, out), "gat.bias": 0,
			"v2.source.weight": glorot(in, heads*out), "v2.target.bias": 0.1, "v2.attention": glorot(heads, out), "v2.bias": 0,
			"rgcn.weight": glorot(in, out), "rgcn.self": glorot(in, out), "rgcn.coefficients": glorot(30, 5), "rgcn.bias": 0,
		} {
			if len(m.Params(name)) == 0 {
				c.Errorf("there is no %s", name)
			}
			for _, p := range m.Params(name) {
				if got := floats.Norm(gputest.Values(c, p.Value), math.Inf(1)); got > bound || got < 0.9*bound {
					c.Errorf("%s reaches %v, want nearly %v", p.Name, got, bound)
				}
			}
		}
	})
}

func TestEveryLayerFinishes(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		s := newScene[float64](c, form{rows: sceneNodes, in: 4})
		c.Must(s.x.Value.SetSlice(c.H, c.Random(s.x.Value.Len())))
		results := func(f nn.Finish) (y []float64) {
			m, t := newModel(c, 1), newTape(c, autograd.Options{Inference: true})
			x := s.x.Var(t)
			for _, v := range []*autograd.Var[float64]{
				nn.NewSAGE(m, "a", 4, 2, nn.SAGEOptions{Finish: f}).Forward(t, autograd.ConstSparse(t, s.graph), x),
				nn.NewGAT(m, "b", 4, 2, nn.GATOptions{Finish: f}).Forward(t, s.mask, x),
				nn.NewGATv2(m, "c", 4, 2, nn.GATOptions{Finish: f}).Forward(t, s.mask, x),
				nn.NewTransformer(m, "d", 4, 2, nn.TransformerOptions{Finish: f}).Forward(t, s.mask, x),
				nn.NewRGCN(m, "e", 4, 2, sceneRelations, nn.RGCNOptions{Finish: f}).Forward(t, s.relations, x),
				nn.NewRGCN(m, "f", sceneNodes, 2, sceneRelations, nn.RGCNOptions{Finish: f}).ForwardFeatureless(t, s.relations),
				nn.NewMultiHeadAttention(m, "g", 4, 2, nn.MultiHeadAttentionOptions{Finish: f}).Forward(t, s.mask, x),
			} {
				y = append(y, gputest.Values(c, v.Value())...)
			}
			return y
		}
		want := results(nn.Finish{})
		for i, v := range want {
			want[i] = math.Tanh(v)
		}
		expectNear[float64](c, "the result", results(nn.Finish{Activation: activation.Tanh()}), want)
	})
}

// peakOf returns the most memory that a second pass for inference takes, when plans are made.
func peakOf(c *gputest.Case, forward func(*autograd.Tape)) (bytes int) {
	for range 2 {
		t := autograd.NewTape(c.H, autograd.Options{Inference: true})
		c.H.ResetPeak()
		before := c.H.Memory().Peak
		forward(t)
		bytes = int(c.H.Memory().Peak - before)
		c.Must(t.Err())
		c.Must(t.Close())
	}
	return bytes
}

func TestSAGEAggregatesOnTheNarrowerSide(t *testing.T) {
	const nodes, wide = 1024, 64
	graph := must(hostcsr.FromCOO[float64](nodes, nodes, []int{0}, []int{5}, nil))
	block := must(graph.SelectRows([]int32{0, 1}))
	gputest.Run(t, func(c *gputest.Case) {
		// On the wrong side either would need a tensor of nodes×wide.
		for in, a := range map[int]*hostcsr.Matrix[float64]{wide: graph, 1: block} {
			l, a := nn.NewSAGE(newModel(c, 1), "layer", in, wide/in, nn.SAGEOptions{}), upload(c, a)
			x := gputest.Input[float64](c, gputest.Contiguous, nil, nodes, in)
			if got := peakOf(c, func(t *autograd.Tape) { l.Forward(t, autograd.ConstSparse(t, a), autograd.Const(t, x)) }); got >= 8*nodes*wide {
				c.Errorf("%d features took %d bytes", in, got)
			}
		}
	})
}

func TestGATHoldsTwoTensorsOfHeadsAtMost(t *testing.T) {
	const nodes, heads, width = 512, 4, 64
	loops := must(must(hostcsr.FromCOO[float64](nodes, nodes, []int{0, 0}, []int{1, 2}, nil)).AddSelfLoops())
	gputest.Run(t, func(c *gputest.Case) {
		mask := closing(c, must(attention.FromPattern(c.H, upload(c, loops).Pattern())))
		l, x := nn.NewGAT(newModel(c, 1), "layer", 2, width, nn.GATOptions{Heads: heads}), gputest.Input[float64](c, gputest.Contiguous, nil, nodes, 2)
		if got := peakOf(c, func(t *autograd.Tape) { l.Forward(t, mask, autograd.Const(t, x)) }); got >= 3*8*nodes*heads*width {
			c.Errorf("it took %d bytes", got)
		}
	})
}
