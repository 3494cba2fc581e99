package nn_test

import (
	"errors"
	"testing"

	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/nn"
)

// footprint is the peak of a pass in KiB: for inference and for training, each run
// directly and captured.
type footprint [4]int64

// memoryScene is a graph of 128 nodes and 512 edges, on which features are 16 KiB.
type memoryScene struct {
	*nn.Model[float32]
	graph, everywhere *csr.Matrix[float32]
	mask              *attention.Mask
	relations         *nn.Relations[float32]
	typed             *nn.TypedGraph[float32]
	ids               *dense.Tensor[int32]
	x, edges          *nn.Param[float32]
}

const memoryNodes, memoryEdges, memoryWidth = 128, 512, 32

var memorySchema = nn.Schema{Nodes: []string{"node"}, Edges: []nn.EdgeType{{From: "node", Name: "edge", To: "node"}}}

func newMemoryScene(h *handle.Handle) *memoryScene {
	e := nn.TypedEdges{Sources: memoryNodes, Targets: memoryNodes, Relations: 2}
	for k := range int32(memoryEdges) {
		e.Target, e.Source, e.Relation = append(e.Target, k/4), append(e.Source, (k/4+k%4*7)%memoryNodes), append(e.Relation, k%2)
	}
	s := &memoryScene{Model: nn.NewModel[float32](h, 1), relations: must(nn.NewRelations[float32](h, e))}
	s.graph = must(csr.Upload(h, must(hostcsr.FromCOO[float32](memoryNodes, memoryNodes, e.Target, e.Source, nil))))
	s.mask, s.ids = must(attention.FromPattern(h, s.graph.Pattern())), must(dense.FromSlice(h, e.Source, memoryEdges))
	s.x, s.edges = s.NewParam("x", nn.Glorot, memoryNodes, memoryWidth), s.NewParam("edges", nn.Glorot, memoryEdges, memoryWidth)
	e.Relations, e.Relation = 1, make([]int32, memoryEdges)
	s.typed = must(nn.NewTypedGraph[float32](h, memorySchema, e))
	s.everywhere = must(csr.FromDense(h, s.x.Value))
	return s
}

func (s *memoryScene) a(t *autograd.Tape) *autograd.Sparse[float32] {
	return autograd.ConstSparse(t, s.graph)
}

func (s *memoryScene) sparse(t *autograd.Tape) *autograd.Sparse[float32] {
	return autograd.ConstSparse(t, s.everywhere)
}

func (s *memoryScene) extras(t *autograd.Tape) nn.Extras[float32] {
	return nn.Extras[float32]{Edges: s.edges.Var(t)}
}

// measure runs forward twice on one tape, so that what the first use leaves behind counts.
func (s *memoryScene) measure(h *handle.Handle, forward func(*autograd.Tape) var32) (f footprint, err error) {
	for i := range f {
		inference, captured := i < 2, i%2 == 1
		pass := func(h *handle.Handle) error {
			t := autograd.NewTape(h, autograd.Options{Inference: inference})
			defer t.Close()
			loss := autograd.Add(t, autograd.Sum(t, forward(t)), autograd.Sum(t, forward(t)))
			if inference {
				return t.Err()
			}
			return t.Backward(loss)
		}
		err = errors.Join(err, pass(h), h.Trim()) // This makes the plans, which stay.
		h.ResetPeak()
		before := h.Memory().Peak
		if captured {
			r, captureErr := h.Capture(pass)
			err = errors.Join(err, captureErr, r.Close())
		} else {
			err = errors.Join(err, pass(h))
		}
		f[i] = (h.Memory().Peak - before + 1023) / 1024
	}
	return f, err
}

func TestLayersStayWithinTheirMemory(t *testing.T) {
	type (
		tape  = *autograd.Tape
		scene = *memoryScene
		pass  = func(tape) var32
	)
	const w = memoryWidth
	finish := nn.Finish{Activation: activation.ReLU(), Dropout: 0.5}
	onRows := func(s scene, f func(tape, var32) var32) pass { return func(t tape) var32 { return f(t, s.x.Var(t)) } }
	onGraph := func(s scene, l graphLayer[float32, *autograd.Sparse[float32]]) pass {
		return func(t tape) var32 { return l.Forward(t, s.a(t), s.x.Var(t)) }
	}
	ofSparse := func(s scene, l graphLayer[float32, *autograd.Sparse[float32]]) pass {
		return func(t tape) var32 { return l.ForwardSparse(t, s.a(t), s.sparse(t)) }
	}
	onMask := func(s scene, f func(tape, *attention.Mask, var32) var32) pass {
		return func(t tape) var32 { return f(t, s.mask, s.x.Var(t)) }
	}
	gcn := func(s scene, out int) *nn.GCN[float32] {
		return nn.NewGCN(s.Model, "l", w, out, nn.GCNOptions{Finish: finish})
	}
	sage := func(s scene, out int, o nn.SAGEOptions) *nn.SAGE[float32] {
		o.Finish = finish
		return nn.NewSAGE(s.Model, "l", w, out, o)
	}
	gin := func(s scene, o nn.GINOptions) *nn.GIN[float32] {
		return nn.NewGIN(s.Model, "l", nn.NewLinear(s.Model, "inner", w, w/4, nn.LinearOptions{}).Forward, o)
	}
	rgcn := func(s scene, in, bases int) *nn.RGCN[float32] {
		return nn.NewRGCN(s.Model, "l", in, w, 2, nn.RGCNOptions{Bases: bases, Finish: finish})
	}
	multiHead := func(s scene, rotary *nn.RotaryOptions) *nn.MultiHeadAttention[float32] {
		return nn.NewMultiHeadAttention(s.Model, "l", w, 2, nn.MultiHeadAttentionOptions{Rotary: rotary, Finish: finish})
	}
	heads := nn.GATOptions{Heads: 2, AttentionDropout: 0.5, Finish: finish}
	averaged, edged := heads, heads
	averaged.Average, edged.EdgeFeatures = true, w

	for name, build := range map[string]func(scene) pass{
		"Linear": func(s scene) pass {
			return onRows(s, nn.NewLinear(s.Model, "l", w, w, nn.LinearOptions{Finish: finish}).Forward)
		},
		"Linear of a batch": func(s scene) pass {
			l := nn.NewLinear(s.Model, "l", w, w, nn.LinearOptions{Finish: finish})
			return func(t tape) var32 { return l.Forward(t, s.x.Var(t).Reshape(2, -1, w).Permute(1, 0, 2)) }
		},
		"LayerNorm": func(s scene) pass {
			return onRows(s, nn.NewLayerNorm(s.Model, "l", w, nn.NormOptions{Finish: finish}).Forward)
		},
		"RMSNorm": func(s scene) pass {
			return onRows(s, nn.NewRMSNorm(s.Model, "l", w, nn.NormOptions{Finish: finish}).Forward)
		},
		"BatchNorm": func(s scene) pass {
			return onRows(s, nn.NewBatchNorm(s.Model, "l", w, nn.BatchNormOptions{Finish: finish}).Forward)
		},
		"Dropout": func(s scene) pass { return onRows(s, nn.NewDropout(s.Model, 0.5).Forward) },
		"Embedding": func(s scene) pass {
			l := nn.NewEmbedding(s.Model, "l", memoryNodes, w, nn.EmbeddingOptions{})
			return func(t tape) var32 { return l.Forward(t, s.ids.Reshape(2, -1).T()) }
		},
		"Rotary": func(s scene) pass {
			l := nn.NewRotary(s.Model, nn.RotaryOptions{Width: w / 2})
			return func(t tape) var32 { return l.Forward(t, s.x.Var(t), nil) }
		},
		"PairScores": func(s scene) pass {
			return onRows(s, func(t tape, x var32) var32 { return nn.PairScores(t, s.ids, s.ids, x, x) })
		},
		"LinkScores": func(s scene) pass {
			return onRows(s, func(t tape, x var32) var32 { return nn.LinkScores(t, s.graph.Pattern(), x, x) })
		},
		"GCN":                func(s scene) pass { return onGraph(s, gcn(s, w)) },
		"GCN that widens":    func(s scene) pass { return onGraph(s, gcn(s, 2*w)) },
		"GCN of sparse":      func(s scene) pass { return ofSparse(s, gcn(s, w)) },
		"SAGE":               func(s scene) pass { return onGraph(s, sage(s, w, nn.SAGEOptions{})) },
		"SAGE that narrows":  func(s scene) pass { return onGraph(s, sage(s, w/2, nn.SAGEOptions{})) },
		"SAGE, normalised":   func(s scene) pass { return onGraph(s, sage(s, w, nn.SAGEOptions{Normalize: true})) },
		"SAGE without self":  func(s scene) pass { return onGraph(s, sage(s, w, nn.SAGEOptions{NoSelf: true})) },
		"SAGE of sparse max": func(s scene) pass { return ofSparse(s, sage(s, w, nn.SAGEOptions{Aggregator: nn.MaxAggregator})) },
		"GIN":                func(s scene) pass { return onGraph(s, gin(s, nn.GINOptions{})) },
		"GIN that learns ε":  func(s scene) pass { return onGraph(s, gin(s, nn.GINOptions{LearnEpsilon: true})) },
		"GIN of sparse":      func(s scene) pass { return ofSparse(s, gin(s, nn.GINOptions{})) },
		"GIN with edges": func(s scene) pass {
			l := gin(s, nn.GINOptions{})
			return func(t tape) var32 { return l.With(s.extras(t)).Forward(t, s.a(t), s.x.Var(t)) }
		},
		"GatedGCN": func(s scene) pass {
			l := nn.NewGatedGCN(s.Model, "l", w, w, nn.GatedGCNOptions{Finish: finish})
			return func(t tape) var32 { return l.Forward(t, s.a(t), s.x.Var(t)) }
		},
		"PNA": func(s scene) pass {
			l := nn.NewPNA(s.Model, "l", w, w, 1, nn.PNAOptions{Finish: finish})
			return func(t tape) var32 { return l.Forward(t, s.graph.Pattern(), s.x.Var(t)) }
		},
		"APPNP": func(s scene) pass {
			l := nn.NewAPPNP(s.Model, 10, 0.1, nn.APPNPOptions{})
			return func(t tape) var32 { return l.Forward(t, s.a(t), s.x.Var(t)) }
		},
		"GRUCell": func(s scene) pass {
			l := nn.NewGRUCell(s.Model, "l", w, w, nn.GRUCellOptions{})
			return onRows(s, func(t tape, x var32) var32 { return l.Forward(t, x, x) })
		},
		"HGT": func(s scene) pass {
			l := nn.NewHGT(s.Model, "l", memorySchema, []int{w}, w, nn.HGTOptions{Heads: 2, Finish: finish})
			return onRows(s, func(t tape, x var32) var32 { return l.Forward(t, s.typed, []var32{x})[0] })
		},
		"GCNII": func(s scene) pass {
			l := nn.NewGCNII(s.Model, "l", w, 0.1, 0.5, nn.GCNIIOptions{Finish: finish})
			return func(t tape) var32 { return l.Forward(t, s.a(t), s.x.Var(t), s.x.Var(t)) }
		},
		"GAT":           func(s scene) pass { return onMask(s, nn.NewGAT(s.Model, "l", w, w, heads).Forward) },
		"GAT, averaged": func(s scene) pass { return onMask(s, nn.NewGAT(s.Model, "l", w, w, averaged).Forward) },
		"GAT with edges": func(s scene) pass {
			l := nn.NewGAT(s.Model, "l", w, w, edged)
			return func(t tape) var32 { return l.With(s.extras(t)).Forward(t, s.mask, s.x.Var(t)) }
		},
		"GATv2":           func(s scene) pass { return onMask(s, nn.NewGATv2(s.Model, "l", w, w, heads).Forward) },
		"GATv2, averaged": func(s scene) pass { return onMask(s, nn.NewGATv2(s.Model, "l", w, w, averaged).Forward) },
		"GATv2 with edges": func(s scene) pass {
			l := nn.NewGATv2(s.Model, "l", w, w, edged)
			return func(t tape) var32 { return l.With(s.extras(t)).Forward(t, s.mask, s.x.Var(t)) }
		},
		"Transformer": func(s scene) pass {
			return onMask(s, nn.NewTransformer(s.Model, "l", w, w, nn.TransformerOptions{Heads: 2, Finish: finish}).Forward)
		},
		"Transformer with edges": func(s scene) pass {
			l := nn.NewTransformer(s.Model, "l", w, w, nn.TransformerOptions{Heads: 2, Average: true, AttentionDropout: 0.5, EdgeFeatures: w})
			return func(t tape) var32 { return l.With(s.extras(t)).Forward(t, s.mask, s.x.Var(t)) }
		},
		"MultiHeadAttention":         func(s scene) pass { return onMask(s, multiHead(s, nil).Forward) },
		"MultiHeadAttention, rotary": func(s scene) pass { return onMask(s, multiHead(s, &nn.RotaryOptions{}).Forward) },
		"RGCN": func(s scene) pass {
			l := rgcn(s, w, 0)
			return func(t tape) var32 { return l.Forward(t, s.relations, s.x.Var(t)) }
		},
		"RGCN of sparse": func(s scene) pass {
			l := rgcn(s, w, 2)
			return func(t tape) var32 { return l.ForwardSparse(t, s.relations, s.sparse(t)) }
		},
		"RGCN without features": func(s scene) pass {
			l := rgcn(s, memoryNodes, 2)
			return func(t tape) var32 { return l.ForwardFeatureless(t, s.relations) }
		},
	} {
		h := must(handle.New(handle.Options{Device: handle.CPU}))
		s := newMemoryScene(h)
		got, err := s.measure(h, build(s))
		if err := errors.Join(err, s.Err(), h.Close()); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for i, most := range footprints[name] {
			if got[i] > most {
				t.Errorf("%s takes %v KiB, want at most %v", name, got, footprints[name])
				break
			}
		}
	}
}

// footprints are what the pool counts on the CPU, which is the same in every run.
var footprints = map[string]footprint{
	"APPNP":                      {49, 50, 49, 50},
	"GCNII":                      {65, 66, 97, 98},
	"BatchNorm":                  {49, 50, 51, 51},
	"Dropout":                    {2, 2, 35, 35},
	"Embedding":                  {134, 134, 134, 138},
	"GAT":                        {103, 104, 245, 246},
	"GAT with edges":             {107, 107, 254, 255},
	"GAT, averaged":              {87, 102, 229, 265},
	"GATv2":                      {133, 134, 395, 396},
	"GATv2 with edges":           {481, 612, 682, 744},
	"GATv2, averaged":            {117, 132, 379, 421},
	"GCN":                        {49, 50, 50, 50},
	"GCN of sparse":              {49, 50, 50, 50},
	"GCN that widens":            {97, 114, 130, 146},
	"GIN":                        {37, 50, 53, 66},
	"GIN of sparse":              {53, 66, 69, 82},
	"GIN that learns ε":          {53, 66, 69, 82},
	"GIN with edges":             {37, 50, 97, 131},
	"GatedGCN":                   {113, 114, 210, 211},
	"GRUCell":                    {161, 194, 289, 290},
	"HGT":                        {147, 182, 330, 379},
	"PNA":                        {328, 341, 555, 632},
	"LayerNorm":                  {49, 50, 52, 67},
	"Linear":                     {49, 50, 50, 50},
	"Linear of a batch":          {49, 50, 82, 82},
	"LinkScores":                 {6, 6, 21, 22},
	"MultiHeadAttention":         {85, 86, 218, 219},
	"MultiHeadAttention, rotary": {85, 86, 218, 219},
	"PairScores":                 {135, 136, 321, 328},
	"RGCN":                       {113, 114, 161, 178},
	"RGCN of sparse":             {137, 152, 185, 200},
	"RGCN without features":      {145, 146, 242, 274},
	"RMSNorm":                    {49, 50, 52, 67},
	"Rotary":                     {41, 48, 41, 48},
	"SAGE":                       {65, 66, 97, 98},
	"SAGE of sparse max":         {81, 82, 97, 98},
	"SAGE that narrows":          {33, 40, 50, 56},
	"SAGE without self":          {49, 50, 82, 82},
	"SAGE, normalised":           {81, 82, 131, 146},
	"Transformer":                {165, 166, 426, 427},
	"Transformer with edges":     {417, 433, 979, 1078},
}
