package nn_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/nn"
)

func expectRefusal(c *gputest.Case, err, kind error, want string) {
	c.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), want) {
		c.Errorf("got %v, want %q and %v", err, want, kind)
	}
}

func TestGraphLayersRefuseBadOptions(t *testing.T) {
	type model = *nn.Model[float64]
	same := func(_ *autograd.Tape, x *autograd.Var[float64]) *autograd.Var[float64] { return x }
	gputest.Run(t, func(c *gputest.Case) {
		for _, test := range []struct {
			want  string
			kind  error
			isNil func(m model) bool
		}{
			{"nn.NewSAGE: l: in is 0", handle.ErrShape, func(m model) bool { return nn.NewSAGE(m, "l", 0, 2, nn.SAGEOptions{}) == nil }},
			{"Heads is -2", handle.ErrShape, func(m model) bool { return nn.NewGAT(m, "l", 2, 2, nn.GATOptions{Heads: -2}) == nil }},
			{"too many", handle.ErrShape, func(m model) bool { return nn.NewGAT(m, "l", 2, 4, nn.GATOptions{Heads: 1 << 62}) == nil }},
			{"Slope is NaN", handle.ErrArgument, func(m model) bool { return nn.NewGAT(m, "l", 2, 2, nn.GATOptions{Slope: math.NaN()}) == nil }},
			{"AttentionDropout is 2", handle.ErrArgument, func(m model) bool { return nn.NewGATv2(m, "l", 2, 2, nn.GATOptions{AttentionDropout: 2}) == nil }},
			{"EdgeFeatures is -1", handle.ErrShape, func(m model) bool {
				return nn.NewTransformer(m, "l", 2, 2, nn.TransformerOptions{EdgeFeatures: -1}) == nil
			}},
			{"the network is nil", handle.ErrArgument, func(m model) bool { return nn.NewGIN(m, "l", nil, nn.GINOptions{}) == nil }},
			{"Epsilon is +Inf", handle.ErrArgument, func(m model) bool { return nn.NewGIN(m, "l", same, nn.GINOptions{Epsilon: math.Inf(1)}) == nil }},
			{"EdgeFeatures is -2", handle.ErrShape, func(m model) bool { return nn.NewGatedGCN(m, "l", 2, 2, nn.GatedGCNOptions{EdgeFeatures: -2}) == nil }},
			{"delta is 0", handle.ErrArgument, func(m model) bool { return nn.NewPNA(m, "l", 2, 2, 0, nn.PNAOptions{}) == nil }},
			{"Towers is 3", handle.ErrShape, func(m model) bool { return nn.NewPNA(m, "l", 2, 2, 1, nn.PNAOptions{Towers: 3}) == nil }},
			{"Scalers is [3]", handle.ErrArgument, func(m model) bool { return nn.NewPNA(m, "l", 2, 2, 1, nn.PNAOptions{Scalers: []nn.Scaler{3}}) == nil }},
			{"Aggregators is [0 5]", handle.ErrArgument, func(m model) bool {
				return nn.NewPNA(m, "l", 2, 2, 1, nn.PNAOptions{Aggregators: []nn.Aggregator{0, 5}}) == nil
			}},
			{"Aggregator is 4", handle.ErrArgument, func(m model) bool {
				return nn.NewSAGE(m, "l", 2, 2, nn.SAGEOptions{Aggregator: nn.StdAggregator}) == nil
			}},
			{"relations is 0", handle.ErrShape, func(m model) bool { return nn.NewRGCN(m, "l", 2, 2, 0, nn.RGCNOptions{}) == nil }},
			{"Bases is -1", handle.ErrShape, func(m model) bool { return nn.NewRGCN(m, "l", 2, 2, 1, nn.RGCNOptions{Bases: -1}) == nil }},
		} {
			m := newModel(c, 1)
			if !test.isNil(m) || !test.isNil(nil) {
				c.Errorf("there is a layer despite %q", test.want)
			}
			expectRefusal(c, m.Err(), test.kind, test.want)
		}
	})
}

func TestGraphLayersRefuseBadInputs(t *testing.T) {
	type (
		extras = nn.Extras[float64]
		vector = *autograd.Var[float64]
	)
	gputest.Run(t, func(c *gputest.Case) {
		s := newScene[float64](c, form{rows: 4, in: 3})
		var t *autograd.Tape
		input := func(shape ...int) vector {
			return autograd.Const(t, gputest.Input[float64](c, gputest.Contiguous, nil, shape...))
		}
		refused := func(kind error, want string, run func() vector) {
			c.Helper()
			if t = newTape(c, autograd.Options{}); run() != nil {
				c.Errorf("there is a result despite %q", want)
			}
			expectRefusal(c, t.Err(), kind, want)
		}
		a := func() *autograd.Sparse[float64] { return autograd.ConstSparse(t, s.graph) }
		sage, gat := nn.NewSAGE(s.m, "sage", 3, 2, nn.SAGEOptions{}), nn.NewGAT(s.m, "gat", 3, 2, nn.GATOptions{})
		v2, transformer := nn.NewGATv2(s.m, "v2", 3, 2, nn.GATOptions{}), nn.NewTransformer(s.m, "transformer", 3, 2, nn.TransformerOptions{})
		gated, pna := nn.NewGatedGCN(s.m, "gated", 3, 2, nn.GatedGCNOptions{}), nn.NewPNA(s.m, "pna", 3, 2, 1, nn.PNAOptions{})
		gin := nn.NewGIN(s.m, "gin", nn.NewLinear(s.m, "inner", 3, 2, nn.LinearOptions{}).Forward, nn.GINOptions{})
		rgcn := nn.NewRGCN(s.m, "rgcn", 3, 2, sceneRelations, nn.RGCNOptions{})
		for name, forward := range map[string]func(e extras, x vector) vector{
			"nn.SAGE: ":        func(e extras, x vector) vector { return sage.With(e).Forward(t, a(), x) },
			"nn.GAT: ":         func(e extras, x vector) vector { return gat.With(e).Forward(t, s.mask, x) },
			"nn.GATv2: ":       func(e extras, x vector) vector { return v2.With(e).Forward(t, s.mask, x) },
			"nn.Transformer: ": func(e extras, x vector) vector { return transformer.With(e).Forward(t, s.mask, x) },
			"nn.GatedGCN: ":    func(e extras, x vector) vector { return gated.With(e).Forward(t, a(), x) },
			"nn.PNA: ":         func(e extras, x vector) vector { return pna.With(e).Forward(t, s.graph.Pattern(), x) },
			"nn.GIN: ":         func(e extras, x vector) vector { return gin.With(e).Forward(t, a(), x) },
			"nn.RGCN: ":        func(e extras, x vector) vector { return rgcn.With(e).Forward(t, s.relations, x) },
		} {
			refused(handle.ErrArgument, name+"x is nil", func() vector { return forward(extras{}, nil) })
			refused(handle.ErrShape, name+"x is [7 3]", func() vector { return forward(extras{}, input(7, 3)) })
			refused(handle.ErrShape, name+"x is [1 6 3]", func() vector { return forward(extras{}, input(1, 6, 3)) })
			refused(handle.ErrShape, name+"Targets is [1 3]", func() vector { return forward(extras{Targets: input(1, 3)}, input(6, 3)) })
		}

		edged := nn.NewTransformer(s.m, "edged", 3, 2, nn.TransformerOptions{Heads: 2, EdgeFeatures: 2})
		wide := nn.NewSAGE(s.m, "wide", 3, 2, nn.SAGEOptions{TargetFeatures: 5})
		few := nn.NewRGCN(s.m, "few", 3, 2, 2, nn.RGCNOptions{})
		weights := gputest.Output[float64](c, gputest.Contiguous, nil, 3, 7)
		refused(handle.ErrArgument, "takes no edge features", func() vector { return gat.With(extras{Edges: input(7, 2)}).Forward(t, s.mask, input(6, 3)) })
		refused(handle.ErrArgument, "has no attention", func() vector { return sage.With(extras{Attention: weights}).Forward(t, a(), input(6, 3)) })
		refused(handle.ErrShape, "must be [7 2]", func() vector { return edged.Forward(t, s.mask, input(6, 3)) })
		refused(handle.ErrShape, "must be [2 7]", func() vector {
			return edged.With(extras{Edges: input(7, 2), Attention: weights}).Forward(t, s.mask, input(6, 3))
		})
		refused(handle.ErrShape, "give Targets", func() vector { return wide.Forward(t, a(), input(6, 3)) })
		refused(handle.ErrShape, "give Targets", func() vector { return sage.Forward(t, a().T(), input(4, 3)) })
		refused(handle.ErrShape, "4 relations", func() vector { return few.Forward(t, s.relations, input(6, 3)) })
		refused(handle.ErrShape, "6 sources", func() vector { return rgcn.ForwardFeatureless(t, s.relations) })
		refused(handle.ErrArgument, "the graph is nil", func() vector { return gat.Forward(t, nil, input(6, 3)) })
		refused(handle.ErrArgument, "the layer is nil", func() vector { return (*nn.GAT[float64])(nil).With(extras{}).Forward(t, s.mask, input(6, 3)) })
		c.Must(s.relations.Close())
		refused(handle.ErrClosed, "", func() vector { return rgcn.Forward(t, s.relations, input(6, 3)) })
	})
}

func TestRelationsRefuseBadEdges(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, test := range []struct {
			want string
			kind error
			edit func(*nn.TypedEdges)
		}{
			{"2 weights", handle.ErrShape, func(e *nn.TypedEdges) { e.Weight = []float64{1, 2} }},
			{"0 targets", handle.ErrShape, func(e *nn.TypedEdges) { e.Target = nil }},
			{"Relations is 0", handle.ErrShape, func(e *nn.TypedEdges) { e.Relations = 0 }},
			{"edge 0 goes from -1", handle.ErrArgument, func(e *nn.TypedEdges) { e.Source[0] = -1 }},
			{"to 2", handle.ErrArgument, func(e *nn.TypedEdges) { e.Target[0] = 2 }},
			{"in relation 1", handle.ErrArgument, func(e *nn.TypedEdges) { e.Relation[0] = 1 }},
		} {
			e := nn.TypedEdges{Sources: 3, Targets: 2, Relations: 1, Source: []int32{2}, Target: []int32{1}, Relation: []int32{0}}
			test.edit(&e)
			_, err := nn.NewRelations[float32](c.H, e)
			expectRefusal(c, err, test.kind, test.want)
		}
	})
}
