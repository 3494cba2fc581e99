package nn_test

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/nn"
)

var (
	plainForms = []form{
		{rows: sceneNodes, in: 3},
		{rows: sceneNodes, in: 3, sparse: true},
		{rows: 4, in: 3, weight: true},
		{rows: 4, in: 3, sparse: true, weight: true},
		{rows: 8, in: 3, target: 3},
	}
	otherTargets = form{rows: 4, in: 3, target: 5}
)

// inEachType runs the instances of a test for each form.
func inEachType(t *testing.T, forms []form, f64 func(*scene[float64], int), f32 func(*scene[float32], int), bf16 func(*scene[half.BFloat16], int), variants int) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, f := range forms {
			for v := range variants {
				name := fmt.Sprintf("%+v/%d/", f, v)
				c.Run(name+"float64", func(c *gputest.Case) { f64(newScene[float64](c, f), v) })
				c.Run(name+"float32", func(c *gputest.Case) { f32(newScene[float32](c, f), v) })
				c.Run(name+"bfloat16", func(c *gputest.Case) { bf16(newScene[half.BFloat16](c, f), v) })
			}
		}
	})
}

func TestSAGE(t *testing.T) {
	inEachType(t, append(plainForms, otherTargets), trySAGE[float64], trySAGE[float32], trySAGE[half.BFloat16], 3)
}

func trySAGE[T dense.Float](s *scene[T], variant int) {
	options := nn.SAGEOptions{NoBias: variant == 1, TargetFeatures: s.target}
	if variant == 2 {
		options.Aggregator = nn.MaxAggregator
	}
	l := nn.NewSAGE(s.m, "layer", s.in, []int{2, 4, 2}[variant], options)
	s.check(func(t *autograd.Tape) *autograd.Var[T] {
		return feed(s, t, l.With(s.extras(t, nil)), autograd.ConstSparse(t, s.graph))
	}, func(r receiver) []float64 { return sageFormula(s.c, l, variant == 2, r) })
}

func TestNormalizedSAGE(t *testing.T) {
	inEachType(t, plainForms[:4], tryUnitSAGE[float64], tryUnitSAGE[float32], tryUnitSAGE[half.BFloat16], 1)
}

func tryUnitSAGE[T dense.Float](s *scene[T], _ int) {
	l := nn.NewSAGE(s.m, "layer", s.in, 5, nn.SAGEOptions{Normalize: true})
	s.check(func(t *autograd.Tape) *autograd.Var[T] {
		return feed(s, t, l, autograd.ConstSparse(t, s.graph))
	}, func(r receiver) []float64 {
		y := sageFormula(s.c, l, false, r)
		return scaled(1/floats.Norm(y, 2), y)
	})
}

// Node 0 receives from node 1, which receives nothing.
func TestNormalizedSAGETakesARowOfZerosInFloat16(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		m := closing(c, nn.NewModel[half.Float16](c.H, 1))
		l := nn.NewSAGE(m, "layer", 1, 2, nn.SAGEOptions{Normalize: true, NoBias: true})
		c.Must(dense.Fill(c.H, l.Self.Value, 0))
		c.Must(dense.Copy(c.H, l.Neighbor.Value, gputest.Input[half.Float16](c, gputest.Contiguous, []float64{2, 0}, 1, 2)))
		edge, err := hostcsr.FromCOO[half.Float16](2, 2, []int32{0}, []int32{1}, nil)
		c.Must(err)
		a, err := csr.Upload(c.H, edge)
		c.Must(err)
		defer a.Close()
		x := gputest.Input[half.Float16](c, gputest.Contiguous, []float64{0, 1}, 2, 1)

		t := autograd.NewTape(c.H, autograd.Options{})
		defer t.Close()
		y := l.Forward(t, autograd.ConstSparse(t, a), autograd.Const(t, x))
		gputest.Equal(c, y.Value(), []float64{1, 0, 0, 0})
		c.Must(t.Backward(autograd.Sum(t, y)))
		gputest.Expect(c, l.Neighbor.Grad, gputest.Want{Values: []float64{0, 0.5}, Magnitudes: []float64{1, 1}, Terms: 2})
		gputest.Equal(c, l.Self.Grad, []float64{1, 1})
	})
}

func TestGIN(t *testing.T) {
	forms := append(plainForms, form{rows: 4, in: 3, edge: 3, weight: true})
	inEachType(t, forms, tryGIN[float64], tryGIN[float32], tryGIN[half.BFloat16], 3)
}

func tryGIN[T dense.Float](s *scene[T], variant int) {
	options := []nn.GINOptions{{}, {Epsilon: 0.5}, {Epsilon: 0.5, LearnEpsilon: true}}[variant]
	inner := nn.NewLinear(s.m, "inner", s.in, 2, nn.LinearOptions{})
	l := nn.NewGIN(s.m, "layer", inner.Forward, options)
	if options.LearnEpsilon {
		gputest.Equal(s.c, l.Epsilon.Value, []float64{0.5})
	}
	s.check(func(t *autograd.Tape) *autograd.Var[T] {
		return feed(s, t, l.With(s.extras(t, nil)), autograd.ConstSparse(t, s.graph))
	}, func(r receiver) []float64 {
		if options.LearnEpsilon {
			options.Epsilon = gputest.Values(s.c, l.Epsilon.Value)[0]
		}
		return linearOf(s.c, inner)(ginFormula(options.Epsilon, r))
	})
}

func TestGatedGCN(t *testing.T) {
	forms := []form{{rows: sceneNodes, in: 3}, {rows: 4, in: 3, weight: true}, {rows: 8, in: 3, target: 2, edge: 4, weight: true}}
	inEachType(t, forms, tryGatedGCN[float64], tryGatedGCN[float32], tryGatedGCN[half.BFloat16], 2)
}

func tryGatedGCN[T dense.Float](s *scene[T], variant int) {
	l := nn.NewGatedGCN(s.m, "layer", s.in, 2, nn.GatedGCNOptions{NoBias: variant == 1, NoSelf: variant == 1, TargetFeatures: s.target, EdgeFeatures: s.edge})
	s.check(func(t *autograd.Tape) *autograd.Var[T] {
		return l.With(s.extras(t, nil)).Forward(t, autograd.ConstSparse(t, s.graph), s.x.Var(t))
	}, func(r receiver) []float64 { return gatedFormula(s.c, l, r) })
}

func TestPNA(t *testing.T) {
	forms := []form{{rows: 4, in: 3}, {rows: 8, in: 3, target: 3, edge: 2}}
	inEachType(t, forms, tryPNA[float64], tryPNA[float32], tryPNA[half.BFloat16], 2)
}

func tryPNA[T dense.Float](s *scene[T], variant int) {
	const delta = 0.75
	l := nn.NewPNA(s.m, "layer", s.in, 4, delta, nn.PNAOptions{Towers: 2 * variant, EdgeFeatures: s.edge})
	s.check(func(t *autograd.Tape) *autograd.Var[T] {
		return l.With(s.extras(t, nil)).Forward(t, s.graph.Pattern(), s.x.Var(t))
	}, func(r receiver) []float64 { return pnaFormula(s.c, l, delta, r) })
}

// The hub's degree is more than float16 holds, and the sum of its messages is not.
func TestPNASumsAtAHub(t *testing.T) {
	const degree = 1 << 17
	gputest.Run(t, func(c *gputest.Case) {
		sources := make([]int32, degree)
		for j := range sources {
			sources[j] = int32(j)
		}
		star := closing(c, must(csr.Upload(c.H, must(hostcsr.New[float32](1, degree, []int32{0, degree}, sources, nil)))))
		m := closing(c, nn.NewModel[half.Float16](c.H, 1))
		l := nn.NewPNA(m, "layer", 1, 1, 1, nn.PNAOptions{Aggregators: []nn.Aggregator{nn.SumAggregator}, Scalers: []nn.Scaler{nn.IdentityScaler}})
		for _, linear := range []*nn.Linear[half.Float16]{l.Pre[0], l.Post[0], l.Out} {
			c.Must(dense.Fill(c.H, linear.Weight.Value, 1))
			c.Must(dense.Fill(c.H, linear.Bias.Value, 0))
		}
		t := newTape(c, autograd.Options{})
		y := l.Forward(t, star.Pattern(), autograd.Full[half.Float16](t, 1.0/128, degree, 1))
		c.Must(t.Err())
		gputest.Equal(c, y.Value(), []float64{degree * 2 / 128})
	})
}

// A graph with a set of weights for each head gives a result for each, as it does in a product.
func TestMessageLayersOnAGraphWithHeads(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		s := newScene[float64](c, form{rows: sceneNodes, in: 3})
		t := newTape(c, autograd.Options{Inference: true})
		random := func(shape ...int) *autograd.Var[float64] {
			return autograd.Const(t, gputest.Input[float64](c, gputest.Contiguous, nil, shape...))
		}
		x, weights, extras := random(sceneNodes, 3), random(2, len(sceneSources)), nn.Extras[float64]{Edges: random(len(sceneSources), 3)}
		identity := func(_ *autograd.Tape, x *autograd.Var[float64]) *autograd.Var[float64] { return x }
		for name, forward := range map[string]func(*autograd.Tape, *autograd.Sparse[float64], *autograd.Var[float64]) *autograd.Var[float64]{
			"GIN":      nn.NewGIN(s.m, "gin", identity, nn.GINOptions{}).With(extras).Forward,
			"GatedGCN": nn.NewGatedGCN(s.m, "gated", 3, 2, nn.GatedGCNOptions{EdgeFeatures: 3}).With(extras).Forward,
		} {
			all := forward(t, autograd.NewSparse(t, s.graph.Pattern(), weights), x)
			for head := range 2 {
				got, want := all.Index(0, head), forward(t, autograd.NewSparse(t, s.graph.Pattern(), weights.Index(0, head)), x)
				c.Must(t.Err())
				expectNear[float64](c, name, gputest.Values(c, got.Value()), gputest.Values(c, want.Value()))
			}
		}
	})
}

func sceneRelation(entry int) int { return int(sceneTypes[entry]) }

func TestRGCN(t *testing.T) {
	inEachType(t, append(plainForms, otherTargets), tryRGCN[float64], tryRGCN[float32], tryRGCN[half.BFloat16], 2)
}

func tryRGCN[T dense.Float](s *scene[T], variant int) {
	// The narrow result goes by way of the sources, and the wide one by the targets.
	l := nn.NewRGCN(s.m, "layer", s.in, []int{1, 5}[variant], sceneRelations, nn.RGCNOptions{Bases: 2 * variant, TargetFeatures: s.target})
	s.check(func(t *autograd.Tape) *autograd.Var[T] {
		return feed(s, t, l.With(s.extras(t, nil)), s.relations)
	}, func(r receiver) []float64 { return rgcnFormula(s.c, l, sceneRelation, r) })
}

func TestFeaturelessRGCN(t *testing.T) {
	forms := []form{{rows: sceneNodes, in: 1}, {rows: 4, in: 1, weight: true}}
	inEachType(t, forms, tryFeatureless[float64], tryFeatureless[float32], tryFeatureless[half.BFloat16], 3)
}

func tryFeatureless[T dense.Float](s *scene[T], bases int) {
	l := nn.NewRGCN(s.m, "layer", sceneNodes, 3, sceneRelations, nn.RGCNOptions{Bases: bases, NoBias: bases == 1})
	identity := make(table, sceneNodes)
	for i := range identity {
		identity[i] = make([]float64, sceneNodes)
		identity[i][i] = 1
	}
	checkLayer(s.c, s.m, func(t *autograd.Tape) *autograd.Var[T] { return l.ForwardFeatureless(t, s.relations) }, func() (want []float64) {
		for _, r := range s.receivers(identity) {
			want = append(want, rgcnFormula(s.c, l, sceneRelation, r)...)
		}
		return want
	})
}

func TestRGCNGrowsWithTheEdges(t *testing.T) {
	const nodes, relations = 20_000, 2_000
	// The last edge is listed twice, so it is two thirds of its mean.
	edges := nn.TypedEdges{
		Sources: nodes, Targets: nodes, Relations: relations,
		Source: []int32{5, 6, 6}, Target: []int32{1, 1, 1}, Relation: []int32{1999, 1999, 1999},
	}
	gputest.Run(t, func(c *gputest.Case) {
		l, x := nn.NewRGCN(newModel(c, 1), "layer", 1, 1, relations, nn.RGCNOptions{}), make([]float64, nodes)
		x[5], x[6] = 3, 30
		t := newTape(c, autograd.Options{})
		features := autograd.Watch(t, gputest.Input[float64](c, gputest.Contiguous, x, nodes, 1), gputest.Output[float64](c, gputest.Contiguous, nil, nodes, 1))
		c.H.ResetPeak()
		before := c.H.Memory().Peak
		y := l.Forward(t, closing(c, must(nn.NewRelations[float64](c.H, edges))), features)
		expectNear[float64](c, "node 1", gputest.Values(c, y.Value())[1:2], scaled(21, gputest.Values(c, l.Weight.Value)[1999:]))
		c.Must(t.Backward(autograd.Sum(t, y)))
		if used := c.H.Memory().Peak - before; used > nodes*relations/4 {
			c.Errorf("three edges took %d bytes", used)
		}
	})
}

var attentionForms = append(slices.Clone(plainForms), otherTargets,
	form{rows: sceneNodes, in: 3, edge: 2}, form{rows: 4, in: 3, target: 2, edge: 4})

var attentionVariants = []nn.GATOptions{{}, {Heads: 3, Slope: 0.5}, {Heads: 2, Average: true, NoBias: true}}

// tryAttention checks a layer, and the attention weights that it reports.
func tryAttention[T dense.Float, L graphLayer[T, *attention.Mask]](s *scene[T], o nn.GATOptions, with func(nn.Extras[T]) L, formula func(attending, receiver) []float64) {
	f := attending{heads: max(o.Heads, 1), width: 2, average: o.Average}
	for range f.heads {
		f.weights = append(f.weights, make([]float64, len(sceneSources)))
	}
	s.check(func(t *autograd.Tape) *autograd.Var[T] { return feed(s, t, with(s.extras(t, nil)), s.mask) },
		func(r receiver) []float64 { return formula(f, r) })

	t, weights := newTape(s.c, autograd.Options{}), gputest.Output[T](s.c, gputest.Contiguous, nil, f.heads, len(sceneSources))
	feed(s, t, with(s.extras(t, weights)), s.mask)
	s.c.Must(t.Err())
	expectNear[T](s.c, "the attention", gputest.Values(s.c, weights), slices.Concat(f.weights...))
}

func (s *scene[T]) attentionOptions(variant int) nn.GATOptions {
	o := attentionVariants[variant]
	if o.EdgeFeatures = s.edge; s.target != s.in {
		o.TargetFeatures = s.target
	}
	return o
}

func TestGAT(t *testing.T) {
	inEachType(t, attentionForms, tryGAT[float64], tryGAT[float32], tryGAT[half.BFloat16], len(attentionVariants))
}

func tryGAT[T dense.Float](s *scene[T], variant int) {
	o := s.attentionOptions(variant)
	l := nn.NewGAT(s.m, "layer", s.in, 2, o)
	tryAttention(s, o, l.With, func(f attending, r receiver) []float64 { return gatFormula(s.c, l, f, cmp.Or(o.Slope, 0.2), r) })
}

func TestGATv2(t *testing.T) {
	inEachType(t, attentionForms, tryGATv2[float64], tryGATv2[float32], tryGATv2[half.BFloat16], len(attentionVariants))
}

func tryGATv2[T dense.Float](s *scene[T], variant int) {
	o := s.attentionOptions(variant)
	l := nn.NewGATv2(s.m, "layer", s.in, 2, o)
	tryAttention(s, o, l.With, func(f attending, r receiver) []float64 { return gatv2Formula(s.c, l, f, cmp.Or(o.Slope, 0.2), r) })
}

func TestTransformer(t *testing.T) {
	inEachType(t, attentionForms, tryTransformer[float64], tryTransformer[float32], tryTransformer[half.BFloat16], len(attentionVariants))
}

func tryTransformer[T dense.Float](s *scene[T], variant int) {
	o := s.attentionOptions(variant)
	l := nn.NewTransformer(s.m, "layer", s.in, 2, nn.TransformerOptions{
		Heads: o.Heads, Average: o.Average, NoBias: o.NoBias, TargetFeatures: o.TargetFeatures, EdgeFeatures: o.EdgeFeatures,
	})
	tryAttention(s, o, l.With, func(f attending, r receiver) []float64 { return transformerFormula(s.c, l, f, r) })
}

func TestAttentionDropout(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, edge := range []int{0, 2} {
			s := newScene[float64](c, form{rows: sceneNodes, in: 3, edge: edge})
			c.Must(s.x.Value.SetSlice(c.H, c.Random(s.x.Value.Len())))
			o := nn.GATOptions{Heads: 4, AttentionDropout: 0.5, EdgeFeatures: edge}
			gat, v2 := nn.NewGAT(s.m, "gat", 3, 2, o), nn.NewGATv2(s.m, "v2", 3, 2, o)
			transformer := nn.NewTransformer(s.m, "transformer", 3, 2, nn.TransformerOptions{Heads: 4, AttentionDropout: 0.5, EdgeFeatures: edge})
			for i := range 3 {
				run := func(inference bool) []float64 {
					t := newTape(c, autograd.Options{Inference: inference})
					e := s.extras(t, nil)
					layers := []graphLayer[float64, *attention.Mask]{gat.With(e), v2.With(e), transformer.With(e)}
					return gputest.Values(c, feed(s, t, layers[i], s.mask).Value())
				}
				if trained, inferred := run(false), run(true); slices.Equal(trained, run(false)) || !slices.Equal(inferred, run(true)) {
					c.Errorf("layer %d, with %d edge features, does not drop afresh in training alone", i, edge)
				}
			}
		}
	})
}
