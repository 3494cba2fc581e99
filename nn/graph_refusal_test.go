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
			{"steps is -1", handle.ErrShape, func(m model) bool { return nn.NewLightGCN(m, "l", -1, nn.LightGCNOptions{}) == nil }},
			{"alpha is 10", handle.ErrArgument, func(m model) bool { return nn.NewAPPNP(m, 1, 10, nn.APPNPOptions{}) == nil }},
			{"EdgeDropout is 2", handle.ErrArgument, func(m model) bool { return nn.NewAPPNP(m, 1, 0, nn.APPNPOptions{EdgeDropout: 2}) == nil }},
			{"beta is +Inf", handle.ErrArgument, func(m model) bool { return nn.NewGCNII(m, "l", 2, 0.1, math.Inf(1), nn.GCNIIOptions{}) == nil }},
			{"3 heads do not divide 4", handle.ErrShape, func(m model) bool {
				return nn.NewHGT(m, "l", library, libraryWidths, 4, nn.HGTOptions{Heads: 3}) == nil
			}},
			{"in is [2] for 3", handle.ErrShape, func(m model) bool { return nn.NewHGT(m, "l", library, []int{2}, 4, nn.HGTOptions{}) == nil }},
			{"in of venue is 0", handle.ErrShape, func(m model) bool { return nn.NewHGT(m, "l", library, []int{2, 0, 2}, 4, nn.HGTOptions{}) == nil }},
			{"Ratio is 20", handle.ErrArgument, func(m model) bool { return nn.NewTopKPool(m, "l", 2, nn.TopKPoolOptions{Ratio: 20}) == nil }},
			{"both Ratio and Nodes", handle.ErrArgument, func(m model) bool { return nn.NewTopKPool(m, "l", 2, nn.TopKPoolOptions{Ratio: 1, Nodes: 1}) == nil }},
			{"width is 0", handle.ErrShape, func(m model) bool { return nn.NewGRUCell(m, "l", 2, 0, nn.GRUCellOptions{}) == nil }},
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

// refuser runs each pass that must fail on a new tape, t.
type refuser struct {
	c *gputest.Case
	t *autograd.Tape
}

func (r *refuser) input(shape ...int) var64 {
	return autograd.Const(r.t, gputest.Input[float64](r.c, gputest.Contiguous, nil, shape...))
}

func (r *refuser) refused(kind error, want string, run func() var64) {
	r.c.Helper()
	if r.t = newTape(r.c, autograd.Options{}); run() != nil {
		r.c.Errorf("there is a result despite %q", want)
	}
	expectRefusal(r.c, r.t.Err(), kind, want)
}

func TestGraphLayersRefuseBadInputs(t *testing.T) {
	type extras = nn.Extras[float64]
	gputest.Run(t, func(c *gputest.Case) {
		s, r := newScene[float64](c, form{rows: 4, in: 3}), &refuser{c: c}
		refused, input := r.refused, r.input
		a := func() *autograd.Sparse[float64] { return autograd.ConstSparse(r.t, s.graph) }
		sage, gat := nn.NewSAGE(s.m, "sage", 3, 2, nn.SAGEOptions{}), nn.NewGAT(s.m, "gat", 3, 2, nn.GATOptions{})
		v2, transformer := nn.NewGATv2(s.m, "v2", 3, 2, nn.GATOptions{}), nn.NewTransformer(s.m, "transformer", 3, 2, nn.TransformerOptions{})
		gated, pna := nn.NewGatedGCN(s.m, "gated", 3, 2, nn.GatedGCNOptions{}), nn.NewPNA(s.m, "pna", 3, 2, 1, nn.PNAOptions{})
		gin := nn.NewGIN(s.m, "gin", nn.NewLinear(s.m, "inner", 3, 2, nn.LinearOptions{}).Forward, nn.GINOptions{})
		rgcn := nn.NewRGCN(s.m, "rgcn", 3, 2, sceneRelations, nn.RGCNOptions{})
		for name, forward := range map[string]func(e extras, x var64) var64{
			"nn.SAGE: ":        func(e extras, x var64) var64 { return sage.With(e).Forward(r.t, a(), x) },
			"nn.GAT: ":         func(e extras, x var64) var64 { return gat.With(e).Forward(r.t, s.mask, x) },
			"nn.GATv2: ":       func(e extras, x var64) var64 { return v2.With(e).Forward(r.t, s.mask, x) },
			"nn.Transformer: ": func(e extras, x var64) var64 { return transformer.With(e).Forward(r.t, s.mask, x) },
			"nn.GatedGCN: ":    func(e extras, x var64) var64 { return gated.With(e).Forward(r.t, a(), x) },
			"nn.PNA: ":         func(e extras, x var64) var64 { return pna.With(e).Forward(r.t, s.graph.Pattern(), x) },
			"nn.GIN: ":         func(e extras, x var64) var64 { return gin.With(e).Forward(r.t, a(), x) },
			"nn.RGCN: ":        func(e extras, x var64) var64 { return rgcn.With(e).Forward(r.t, s.relations, x) },
		} {
			refused(handle.ErrArgument, name+"x is nil", func() var64 { return forward(extras{}, nil) })
			refused(handle.ErrShape, name+"x is [7 3]", func() var64 { return forward(extras{}, input(7, 3)) })
			refused(handle.ErrShape, name+"x is [1 6 3]", func() var64 { return forward(extras{}, input(1, 6, 3)) })
			refused(handle.ErrShape, name+"Targets is [1 3]", func() var64 { return forward(extras{Targets: input(1, 3)}, input(6, 3)) })
		}

		edged := nn.NewTransformer(s.m, "edged", 3, 2, nn.TransformerOptions{Heads: 2, EdgeFeatures: 2})
		wide := nn.NewSAGE(s.m, "wide", 3, 2, nn.SAGEOptions{TargetFeatures: 5})
		few := nn.NewRGCN(s.m, "few", 3, 2, 2, nn.RGCNOptions{})
		weights := gputest.Output[float64](c, gputest.Contiguous, nil, 3, 7)
		refused(handle.ErrArgument, "takes no edge features", func() var64 { return gat.With(extras{Edges: input(7, 2)}).Forward(r.t, s.mask, input(6, 3)) })
		refused(handle.ErrArgument, "has no attention", func() var64 { return sage.With(extras{Attention: weights}).Forward(r.t, a(), input(6, 3)) })
		refused(handle.ErrShape, "must be [7 2]", func() var64 { return edged.Forward(r.t, s.mask, input(6, 3)) })
		refused(handle.ErrShape, "must be [2 7]", func() var64 {
			return edged.With(extras{Edges: input(7, 2), Attention: weights}).Forward(r.t, s.mask, input(6, 3))
		})
		refused(handle.ErrShape, "give Targets", func() var64 { return wide.Forward(r.t, a(), input(6, 3)) })
		refused(handle.ErrShape, "give Targets", func() var64 { return sage.Forward(r.t, a().T(), input(4, 3)) })
		refused(handle.ErrShape, "4 relations", func() var64 { return few.Forward(r.t, s.relations, input(6, 3)) })
		refused(handle.ErrShape, "6 sources", func() var64 { return rgcn.ForwardFeatureless(r.t, s.relations) })
		refused(handle.ErrArgument, "the graph is nil", func() var64 { return gat.Forward(r.t, nil, input(6, 3)) })
		refused(handle.ErrArgument, "the layer is nil", func() var64 { return (*nn.GAT[float64])(nil).With(extras{}).Forward(r.t, s.mask, input(6, 3)) })
		c.Must(s.relations.Close())
		refused(handle.ErrClosed, "", func() var64 { return rgcn.Forward(r.t, s.relations, input(6, 3)) })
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
