package learn

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/nn"
)

// Sizes are what a network must know of its data. The JSON names are part of the
// checkpoint format.
type Sizes struct {
	// Features is 0 if there are none. Each of so many Nodes then learns its own.
	Features int `json:"features"`
	Nodes    int `json:"nodes"`
	// Relations does not count the inverse ones.
	Relations int `json:"relations"`
	Classes   int `json:"classes"`
}

// embeddingWidth is that of the vectors that stand in for missing features.
const embeddingWidth = 64

// Network is one of the ready-made models. The names of its parameters are part of
// the checkpoint format: layer1.weight, layer1.bias and so on.
type Network[T dense.Float] struct {
	Model *nn.Model[T]
	// Logits returns a row for each node of b, or in "gin" for each graph.
	Logits logits[T]
}

type logits[T dense.Float] func(t *autograd.Tape, b *Batch[T]) *autograd.Var[T]

// NewNetwork makes the network of s. The caller closes its Model.
func NewNetwork[T dense.Float](h *handle.Handle, s Settings, sizes Sizes) (*Network[T], error) {
	if err := s.Check(); err != nil {
		return nil, err
	}
	m := nn.NewModel[T](h, s.Seed)
	n := &Network[T]{m, build(m, s, sizes)}
	if err := m.Err(); err != nil {
		return nil, errors.Join(err, m.Close())
	}
	return n, nil
}

func build[T dense.Float](m *nn.Model[T], s Settings, sizes Sizes) logits[T] {
	adjacency := func(t *autograd.Tape, b *Batch[T]) *autograd.Sparse[T] { return autograd.ConstSparse(t, b.Adjacency) }
	mask := func(_ *autograd.Tape, b *Batch[T]) *attention.Mask { return b.Mask }
	relations := func(_ *autograd.Tape, b *Batch[T]) *nn.Relations[T] { return b.Relations }
	switch s.Model {
	case "gcn":
		return stack(m, s, sizes, adjacency, func(p place) layer[T, *autograd.Sparse[T]] {
			return nn.NewGCN(m, p.name, p.in, p.out, nn.GCNOptions{Finish: p.finish})
		})
	case "sage":
		return stack(m, s, sizes, adjacency, func(p place) layer[T, *autograd.Sparse[T]] {
			return nn.NewSAGE(m, p.name, p.in, p.out, nn.SAGEOptions{Max: s.Aggregator == "max", Finish: p.finish})
		})
	case "gat":
		return stack(m, s, sizes, mask, func(p place) layer[T, *attention.Mask] {
			return nn.NewGAT(m, p.name, p.in, p.out, nn.GATOptions{Heads: p.heads, AttentionDropout: s.Dropout, Finish: p.finish})
		})
	case "gatv2":
		return stack(m, s, sizes, mask, func(p place) layer[T, *attention.Mask] {
			return nn.NewGATv2(m, p.name, p.in, p.out, nn.GATOptions{Heads: p.heads, AttentionDropout: s.Dropout, Finish: p.finish})
		})
	case "transformer":
		return stack(m, s, sizes, mask, func(p place) layer[T, *attention.Mask] {
			return nn.NewTransformer(m, p.name, p.in, p.out, nn.TransformerOptions{Heads: p.heads, AttentionDropout: s.Dropout, Finish: p.finish})
		})
	case "rgcn":
		return stack(m, s, sizes, relations, func(p place) layer[T, *nn.Relations[T]] {
			return nn.NewRGCN(m, p.name, p.in, p.out, 2*sizes.Relations, nn.RGCNOptions{Bases: s.Bases, Finish: p.finish})
		})
	default:
		return gin(m, s, sizes)
	}
}

// layer is one that takes its graph as a G.
type layer[T dense.Float, G any] interface {
	Forward(t *autograd.Tape, graph G, x *autograd.Var[T]) *autograd.Var[T]
	ForwardSparse(t *autograd.Tape, graph G, x *autograd.Sparse[T]) *autograd.Var[T]
}

// place is what differs between the layers of a stack.
type place struct {
	name           string
	in, out, heads int
	finish         nn.Finish
}

func layerName(i int) string { return fmt.Sprint("layer", i+1) }

// stack makes layers that follow one another, with an activation between them and
// dropout before each. The last has one head, and gives the logits.
func stack[T dense.Float, G any](m *nn.Model[T], s Settings, sizes Sizes, graphOf func(*autograd.Tape, *Batch[T]) G, newLayer func(place) layer[T, G]) logits[T] {
	p := place{in: sizes.Features, out: s.Hidden, heads: cmp.Or(s.Heads, 1), finish: nn.Finish{Activation: activation.ReLU(), Dropout: s.Dropout}}
	if s.Heads > 0 {
		p.finish.Activation = activation.ELU()
	}
	var embedding *nn.Param[T]
	switch {
	case sizes.Features > 0:
	case s.Model == "rgcn": // Its first layer has a vector for each node and relation.
		p.in = sizes.Nodes
	default: // Small at first, or the nodes without labels would stay noise.
		p.in, embedding = embeddingWidth, m.NewParam("embedding", nn.Glorot[T], sizes.Nodes, embeddingWidth)
	}
	layers := make([]layer[T, G], s.Layers)
	for i := range layers {
		if p.name = layerName(i); i == len(layers)-1 {
			p.out, p.heads, p.finish = sizes.Classes, 1, nn.Finish{}
		}
		layers[i] = newLayer(p)
		p.in = p.out * p.heads
	}
	drop := nn.NewDropout(m, s.Dropout)

	first := func(t *autograd.Tape, graph G, b *Batch[T]) *autograd.Var[T] {
		var x *autograd.Var[T]
		switch {
		case b.SparseFeatures != nil:
			return layers[0].ForwardSparse(t, graph, drop.ForwardSparse(t, autograd.ConstSparse(t, b.SparseFeatures)))
		case embedding != nil:
			x = embedding.Var(t)
		case sizes.Features == 0:
			return any(layers[0]).(*nn.RGCN[T]).ForwardFeatureless(t, b.Relations)
		default:
			x = autograd.Const(t, b.Features)
		}
		x = drop.Forward(t, x)
		defer x.Close()
		return layers[0].Forward(t, graph, x)
	}
	return func(t *autograd.Tape, b *Batch[T]) *autograd.Var[T] {
		graph := graphOf(t, b)
		x := first(t, graph, b)
		for _, l := range layers[1:] {
			y := l.Forward(t, graph, x)
			t.Fail(x.Close())
			x = y
		}
		return x
	}
}
