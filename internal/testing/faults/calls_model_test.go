package faults_test

import (
	"cmp"
	"slices"

	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/dist"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/format/tensorfile"
	"github.com/edgewise-go/edgewise/nn"
	"github.com/edgewise-go/edgewise/optim"
	"github.com/edgewise-go/edgewise/train"
)

type model = nn.Model[f32]

// method is a use of a layer.
type method[L any] struct {
	name    string
	forward func(s *scene, l *L) *variable
}

// layer returns calls for the constructor of nn.NAME and for its methods.
func layer[L any](name string, build func(m *model) *L, methods []method[L]) []call {
	all := []call{steps("nn.New"+name, func(s *scene) error {
		m := nn.NewModel[f32](s.h, 1)
		s.later(m)
		m = made(s, m)
		build(m)
		return s.got(m, m.Err())
	})}
	for _, method := range methods {
		all = append(all, taped("nn."+name+"."+method.name, func(s *scene) *variable {
			l := s.ask(weights, func() (any, any) {
				m := nn.NewModel[f32](s.home, 1)
				return must(build(m), m.Err()), m
			}).(*L)
			if o := s.operands[s.asked-1]; o.owner != nil && len(o.owner.(*model).Params()) == 0 {
				o.optional = true // Its zero value works.
			}
			return method.forward(s, l)
		}))
	}
	return all
}

// graphLayer is layer for one on a graph of type G.
func graphLayer[L, G any, P interface {
	*L
	Forward(t *autograd.Tape, graph *G, x *variable) *variable
	ForwardSparse(t *autograd.Tape, graph *G, x *autograd.Sparse[f32]) *variable
}](name string, build func(m *model) P, graph func(s *scene) *G, more ...method[L]) []call {
	return layer(name, func(m *model) *L { return build(m) }, append(more,
		method[L]{"Forward", func(s *scene, l *L) *variable { return P(l).Forward(s.t, graph(s), s.x(n, n)) }},
		method[L]{"ForwardSparse", func(s *scene, l *L) *variable { return P(l).ForwardSparse(s.t, graph(s), s.a()) }},
	))
}

// rowLayer is layer for one that takes only rows.
func rowLayer[L any, P interface {
	*L
	Forward(t *autograd.Tape, x *variable) *variable
}](name string, build func(m *model) P, more ...method[L]) []call {
	return layer(name, func(m *model) *L { return build(m) }, append(more,
		method[L]{"Forward", func(s *scene, l *L) *variable { return P(l).Forward(s.t, s.x(w, n)) }}))
}

// diffusionLayer is layer for one that takes two steps, on a graph or on blocks.
func diffusionLayer[L any, P interface {
	*L
	Forward(t *autograd.Tape, a *autograd.Sparse[f32], x *variable) *variable
	ForwardBlocks(t *autograd.Tape, blocks []*autograd.Sparse[f32], x *variable) *variable
}](name string, build func(m *model) P) []call {
	return layer(name, func(m *model) *L { return build(m) }, []method[L]{
		{"Forward", func(s *scene, l *L) *variable { return P(l).Forward(s.t, s.a(), s.x(n, w)) }},
		{"ForwardBlocks", func(s *scene, l *L) *variable {
			return P(l).ForwardBlocks(s.t, []*autograd.Sparse[f32]{s.a(), s.a()}, s.x(n, w))
		}},
	})
}

var typedEdges = nn.TypedEdges{Sources: n, Targets: n, Relations: 2, Source: []int32{0, 1, 2, 5}, Target: []int32{1, 1, 3, 0}, Relation: []int32{0, 1, 1, 0}}

var (
	schema = nn.Schema{Nodes: []string{"user", "item"}, Edges: []nn.EdgeType{{From: "user", Name: "likes", To: "item"}}}
	likes  = nn.TypedEdges{
		Sources: 2 * n, Targets: 2 * n, NodeType: append(make([]int32, n), slices.Repeat([]int32{1}, n)...),
		Source: []int32{0, 0, 2, 5}, Target: []int32{n + 1, n + 1, n + 1, n}, Relations: 1, Relation: make([]int32, 4),
	}
)

// block has the edges of e, whose types must have n nodes each.
func (s *scene) block(e nn.TypedEdges) *csr.TypedEdges[f32] {
	list := &csr.TypedEdges[f32]{Sources: e.Sources, Targets: e.Targets, Relations: e.Relations, Source: s.list(e.Source), Target: s.list(e.Target), Relation: s.list(e.Relation)}
	if e.NodeType != nil {
		list.NodeType, list.SourcesByType, list.TargetsByType = s.list(e.NodeType), []int{n, n}, []int{n, n}
	}
	return list
}

func (s *scene) relations() *nn.Relations[f32] {
	return take(s, input, func() (*nn.Relations[f32], error) { return nn.NewRelations[f32](s.home, typedEdges) })
}

// linear returns a model whose gradients are not zero.
func linear(h *handle.Handle, seed uint64) *model {
	m := nn.NewModel[f32](h, seed)
	nn.NewLinear(m, "linear", n, w, nn.LinearOptions{})
	for _, p := range m.Params() {
		m.Fail(dense.Fill(h, p.Grad, 3))
	}
	return m
}

func (s *scene) model() *model {
	return take(s, output, func() (*model, error) { return linear(s.home, 1), nil })
}

func groups(m *model) []optim.Group[f32] {
	return []optim.Group[f32]{{Params: m.Params(), WeightDecay: 0.1}}
}

var adam = optim.AdamOptions{Clip: optim.Clip{Norm: 1}}

// optimizer returns one for m.
func (s *scene) optimizer(m *model) *optim.Optimizer {
	return take(s, output, func() (*optim.Optimizer, error) { return optim.NewAdam(s.home, groups(m), adam) })
}

// newModel returns a model on the call's handle, for the calls that take theirs from it.
func (s *scene) newModel(seed uint64) *model {
	m := linear(s.h, seed)
	s.later(m)
	return made(s, m)
}

var gatOptions = nn.GATOptions{Heads: 2, AttentionDropout: 0.5}

var modelCalls = slices.Concat(
	rowLayer("BatchNorm", func(m *model) *nn.BatchNorm[f32] { return nn.NewBatchNorm(m, "l", n, nn.BatchNormOptions{}) }),
	rowLayer("LayerNorm", func(m *model) *nn.LayerNorm[f32] { return nn.NewLayerNorm(m, "l", n, nn.NormOptions{}) }),
	rowLayer("RMSNorm", func(m *model) *nn.RMSNorm[f32] { return nn.NewRMSNorm(m, "l", n, nn.NormOptions{}) }),
	rowLayer("Linear", func(m *model) *nn.Linear[f32] { return nn.NewLinear(m, "l", n, w, nn.LinearOptions{}) },
		method[nn.Linear[f32]]{"ForwardSparse", func(s *scene, l *nn.Linear[f32]) *variable { return l.ForwardSparse(s.t, s.a()) }}),
	rowLayer("Dropout", func(m *model) *nn.Dropout[f32] { return nn.NewDropout(m, 0.5) },
		method[nn.Dropout[f32]]{"ForwardSparse", func(s *scene, l *nn.Dropout[f32]) *variable {
			return autograd.RowSum(s.t, l.ForwardSparse(s.t, s.a()))
		}}),
	layer("Embedding", func(m *model) *nn.Embedding[f32] { return nn.NewEmbedding(m, "l", 3, w, nn.EmbeddingOptions{}) }, []method[nn.Embedding[f32]]{
		{"Forward", func(s *scene, l *nn.Embedding[f32]) *variable { return l.Forward(s.t, s.index(n)) }},
	}),
	layer("Finisher", func(m *model) *nn.Finisher[f32] {
		return nn.NewFinisher(m, nn.Finish{Activation: activation.ELU(), Dropout: 0.5})
	}, []method[nn.Finisher[f32]]{
		{"Forward", func(s *scene, l *nn.Finisher[f32]) *variable { return l.Forward(s.t, s.x(n, w), nil) }},
	}),
	layer("Rotary", func(m *model) *nn.Rotary[f32] { return nn.NewRotary(m, nn.RotaryOptions{Width: 2}) }, []method[nn.Rotary[f32]]{
		{"Forward", func(s *scene, l *nn.Rotary[f32]) *variable {
			return portable(s, l).Forward(s.t, s.x(n, w), optional(s, s.index(n)))
		}},
	}),
	layer("MultiHeadAttention", func(m *model) *nn.MultiHeadAttention[f32] {
		return nn.NewMultiHeadAttention(m, "l", w, 2, nn.MultiHeadAttentionOptions{KeyHeads: 1, Rotary: &nn.RotaryOptions{}})
	}, []method[nn.MultiHeadAttention[f32]]{
		{"Forward", func(s *scene, l *nn.MultiHeadAttention[f32]) *variable {
			return l.Forward(s.t, s.causal(n, n), s.x(n, w))
		}},
		{"ForwardCross", func(s *scene, l *nn.MultiHeadAttention[f32]) *variable {
			return l.ForwardCross(s.t, s.causal(3, n), s.x(3, w), s.x(n, w))
		}},
		{"DecodeStep", func(s *scene, l *nn.MultiHeadAttention[f32]) *variable {
			t := autograd.NewTape(s.h, autograd.Options{Inference: true})
			s.later(t)
			y := l.DecodeStep(t, s.step(), made(s, autograd.Const(t, s.in(2, 3, w))), s.out(l.CacheShape(n, 2)...))
			s.t.Fail(t.Err())
			return autograd.Const(s.t, y.Value())
		}},
		{"Decode", func(s *scene, l *nn.MultiHeadAttention[f32]) *variable {
			t := autograd.NewTape(s.h, autograd.Options{Inference: true})
			s.later(t)
			y := l.Decode(t, s.causal(1, 3), made(s, autograd.Const(t, s.in(1, w))), s.out(l.CacheShape(n)...))
			s.t.Fail(t.Err())
			return autograd.Const(s.t, y.Value())
		}},
	}),
	graphLayer("GCN", func(m *model) *nn.GCN[f32] { return nn.NewGCN(m, "l", n, w, nn.GCNOptions{}) }, (*scene).a),
	layer("GCNII", func(m *model) *nn.GCNII[f32] { return nn.NewGCNII(m, "l", w, 0.1, 0.5, nn.GCNIIOptions{}) }, []method[nn.GCNII[f32]]{
		{"Forward", func(s *scene, l *nn.GCNII[f32]) *variable { return l.Forward(s.t, s.a(), s.x(n, w), s.x(n, w)) }},
	}),
	diffusionLayer("APPNP", func(m *model) *nn.APPNP[f32] { return nn.NewAPPNP(m, 2, 0.1, nn.APPNPOptions{EdgeDropout: 0.5}) }),
	diffusionLayer("LightGCN", func(m *model) *nn.LightGCN[f32] {
		return nn.NewLightGCN(m, "l", 2, nn.LightGCNOptions{EdgeDropout: 0.5})
	}),
	layer("GRUCell", func(m *model) *nn.GRUCell[f32] { return nn.NewGRUCell(m, "l", w, w, nn.GRUCellOptions{}) }, []method[nn.GRUCell[f32]]{
		{"Forward", func(s *scene, l *nn.GRUCell[f32]) *variable { return l.Forward(s.t, s.x(n, w), s.x(n, w)) }},
	}),
	layer("HGT", func(m *model) *nn.HGT[f32] { return nn.NewHGT(m, "l", schema, []int{n, w}, w, nn.HGTOptions{Heads: 2}) }, []method[nn.HGT[f32]]{
		{"Forward", func(s *scene, l *nn.HGT[f32]) *variable {
			g := take(s, input, func() (*nn.TypedGraph[f32], error) { return nn.NewTypedGraph[f32](s.home, schema, likes) })
			return l.Forward(s.t, g, []*variable{s.x(n, n), s.x(n, w)})[1]
		}},
	}),
	layer("TopKPool", func(m *model) *nn.TopKPool[f32] { return nn.NewTopKPool(m, "l", w, nn.TopKPoolOptions{}) }, []method[nn.TopKPool[f32]]{
		{"Forward", func(s *scene, l *nn.TopKPool[f32]) *variable {
			members := take(s, input, func() (*csr.Matrix[f32], error) { return csr.Upload(s.home, must(nn.Membership[f32]([]int{n - 1, 1}))) })
			p := l.Forward(s.t, s.a(), autograd.ConstSparse(s.t, members), s.x(n, w))
			return autograd.SpMM(s.t, p.Graph, p.X)
		}},
	}),
	graphLayer("SAGE", func(m *model) *nn.SAGE[f32] { return nn.NewSAGE(m, "l", n, w, nn.SAGEOptions{}) }, (*scene).a),
	graphLayer("GIN", func(m *model) *nn.GIN[f32] {
		return nn.NewGIN(m, "l", autograd.ReLU[f32], nn.GINOptions{LearnEpsilon: true})
	}, (*scene).a),
	layer("GatedGCN", func(m *model) *nn.GatedGCN[f32] { return nn.NewGatedGCN(m, "l", w, w, nn.GatedGCNOptions{}) }, []method[nn.GatedGCN[f32]]{
		{"Forward", func(s *scene, l *nn.GatedGCN[f32]) *variable { return l.Forward(s.t, s.a(), s.x(n, w)) }},
	}),
	layer("PNA", func(m *model) *nn.PNA[f32] { return nn.NewPNA(m, "l", w, w, 1, nn.PNAOptions{}) }, []method[nn.PNA[f32]]{
		{"Forward", func(s *scene, l *nn.PNA[f32]) *variable { return l.Forward(s.t, s.pattern(), s.x(n, w)) }},
	}),
	graphLayer("GAT", func(m *model) *nn.GAT[f32] { return nn.NewGAT(m, "l", n, w, gatOptions) }, (*scene).mask),
	graphLayer("GATv2", func(m *model) *nn.GATv2[f32] { return nn.NewGATv2(m, "l", n, w, gatOptions) }, (*scene).mask),
	graphLayer("Transformer", func(m *model) *nn.Transformer[f32] {
		return nn.NewTransformer(m, "l", n, w, nn.TransformerOptions{Heads: 2, Average: true})
	}, (*scene).mask),
	graphLayer("RGCN", func(m *model) *nn.RGCN[f32] { return nn.NewRGCN(m, "l", n, w, 2, nn.RGCNOptions{Bases: 2}) }, (*scene).relations,
		method[nn.RGCN[f32]]{"ForwardFeatureless", func(s *scene, l *nn.RGCN[f32]) *variable { return l.ForwardFeatureless(s.t, s.relations()) }},
		method[nn.RGCN[f32]]{"ForwardNodes", func(s *scene, l *nn.RGCN[f32]) *variable { return l.ForwardNodes(s.t, s.relations(), s.index(n)) }}),
	[]call{
		taped("nn.LinkScores", func(s *scene) *variable { return nn.LinkScores(s.t, s.pattern(), s.x(n, w), s.x(n, w)) }),
		taped("nn.PairScores", func(s *scene) *variable { return nn.PairScores(s.t, s.index(n), s.index(n), s.x(n, w), s.x(n, w)) }),
		taped("nn.MaxPool", func(s *scene) *variable { return nn.MaxPool(s.t, s.a(), s.x(n, w)) }),
		taped("nn.MeanPool", func(s *scene) *variable { return nn.MeanPool(s.t, s.a(), s.x(n, w)) }),
		taped("nn.SumPool", func(s *scene) *variable { return nn.SumPool(s.t, s.a(), s.x(n, w)) }),
		taped("nn.Param.Var", func(s *scene) *variable {
			return made(s, &nn.Param[f32]{Value: s.in(n), Grad: optional(s, s.out(n))}).Var(s.t)
		}),
		one("nn.Glorot", func(s *scene) error { return nn.Glorot(s.h, s.out(n, w), s.random()) }),
		steps("nn.BlockGraph", func(s *scene) error {
			wider, list := schema, s.block(likes) // 1 must be a good relation.
			wider.Edges, list.Relations = []nn.EdgeType{schema.Edges[0], {From: "user", Name: "rates", To: "item"}}, 2
			return s.got(nn.BlockGraph(s.h, wider, list))
		}),
		steps("nn.BlockRelations", func(s *scene) error { return s.got(nn.BlockRelations(s.h, s.block(typedEdges))) }),
		steps("nn.NodeRelations", func(s *scene) error { return s.got(nn.NodeRelations(s.h, s.block(typedEdges), s.index(n), n)) }),
		one("nn.NewTypedGraph", func(s *scene) error { return s.got(nn.NewTypedGraph[f32](s.h, schema, likes)) }),
		one("nn.NewRelations", func(s *scene) error { return s.got(nn.NewRelations[f32](s.h, typedEdges)) }),
		steps("nn.NewModel nn.Model.NewParam nn.Model.NewSparseParam nn.Model.NewState nn.Model.NewState32", func(s *scene) error {
			m := s.newModel(1)
			m.NewParam("p", nn.Glorot, n, w)
			m.NewSparseParam("table", nn.Glorot, n, w)
			m.NewState("s", nil, w)
			m.NewState32("s32", nil, w)
			return s.got(m, m.Err())
		}),
		steps("nn.Model.Save nn.Model.Load", func(s *scene) error {
			from, to := s.newModel(1), s.newModel(2)
			if err := from.Save(s.file("weights")); err != nil {
				return err
			}
			return s.got(to, to.Load(s.file("weights")))
		}),

		steps("nn.Model.LoadPyTorch", func(s *scene) error {
			m, tensors := s.newModel(1), map[string]tensorfile.Tensor{}
			for _, p := range m.Params() {
				shape := p.Value.Shape()
				slices.Reverse(shape)
				tensors[p.Name] = tensorfile.New(numbers[float64](0, p.Value.Len()), shape...)
			}
			if err := tensorfile.Write(s.file("pytorch"), tensorfile.File{Tensors: tensors}); err != nil {
				return err
			}
			return s.got(m, m.LoadPyTorch(s.file("pytorch"), nn.PyTorchOptions{}))
		}),

		steps("nn.Model.AddPyGNames nn.Model.Handle", func(s *scene) error {
			m := s.newModel(1)
			l := &struct{ weight *nn.Param[f32] }{m.NewParam("own.weight", nil, n, w)}
			m.AddPyGNames("own", l, func(d *nn.StateDict) { l.weight.BindTransposed(d, "weight") })
			if err := m.Err(); err != nil {
				return err
			}
			return s.got(m, dense.Fill(m.Handle(), l.weight.Value, 1))
		}),

		one("optim.NewAdam", func(s *scene) error { return s.got(optim.NewAdam(s.h, groups(s.model()), adam)) }),
		one("optim.NewAdamW", func(s *scene) error { return s.got(optim.NewAdamW(s.h, groups(s.model()), adam)) }),
		one("optim.NewSGD", func(s *scene) error {
			return s.got(optim.NewSGD(s.h, groups(s.model()), optim.SGDOptions{Momentum: 0.9}))
		}),
		allOrNothing("optim.Optimizer.Step", func(s *scene) error {
			s.ask(output, func() (any, any) { return nil, linear(s.home, 1) }) // The call does not take the model.
			return s.optimizer(s.operands[0].owner.(*model)).Step(s.h)
		}),
		steps("autograd.NewSparseGrad autograd.WatchRows autograd.SparseGrad.Scale autograd.SparseGrad.ToDense dist.SumSparse", func(s *scene) error {
			table, ids, dy, dst := s.in(n, w), s.index(n), s.in(n, w), s.out(n, w)
			grad, err := autograd.NewSparseGrad[f32](s.h, n, w)
			if err := s.got(grad, err); err != nil {
				return err
			}
			t := autograd.NewTape(s.h, autograd.Options{})
			defer t.Close()
			if err := autograd.BackwardFrom(t, autograd.Gather(t, autograd.WatchRows(t, table, grad), 0, ids), dy); err != nil {
				return err
			}
			return cmp.Or(grad.Scale(s.h, 2), dist.SumSparse(s.h, grad, nil), grad.ToDense(s.h, dst))
		}),
		one("train.Save", func(s *scene) error {
			m := s.model()
			return train.Save(s.h, s.file("state"), m, s.optimizer(m), nil)
		}),
		allOrNothing("train.Restore", func(s *scene) error {
			s.once(func() error {
				m := linear(s.home, 2)
				defer m.Close()
				o := must(optim.NewAdam(s.home, groups(m), adam))
				defer o.Close()
				return train.Save(s.home, s.file("state"), m, o, nil)
			})
			m := s.model()
			return s.got(train.Restore(s.h, s.file("state"), m, s.optimizer(m)))
		}),
	},
)
