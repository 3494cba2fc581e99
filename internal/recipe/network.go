package recipe

import (
	"errors"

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

// Network is one of the ready-made models. The names of its parameters are part of
// the checkpoint format: layer1.weight, layer1.bias and so on.
type Network[T dense.Float] struct {
	Model *nn.Model[T]
	// Logits returns a row for each node of b, or each seed if it is sampled, or in
	// "gin" for each graph.
	Logits logits[T]

	settings  Settings
	layers    []stage[T]   // none in "gin"
	embedding *nn.Param[T] // stands in for missing features
	// firstOfSparse is the first layer, for sparse features.
	firstOfSparse func(t *autograd.Tape, b *Batch[T], x *autograd.Sparse[T]) *autograd.Var[T]
}

type logits[T dense.Float] func(t *autograd.Tape, b *Batch[T]) *autograd.Var[T]

// NewNetwork makes the network of s. The caller closes its Model.
func NewNetwork[T dense.Float](h *handle.Handle, s Settings, sizes Sizes) (*Network[T], error) {
	if err := s.Check(); err != nil {
		return nil, err
	}
	m := nn.NewModel[T](h, s.Seed)
	n := &Network[T]{Model: m, settings: s}
	n.build(s, sizes)
	if err := m.Err(); err != nil {
		return nil, errors.Join(err, m.Close())
	}
	return n, nil
}

func (n *Network[T]) build(s Settings, sizes Sizes) {
	m := n.Model
	switch s.Model {
	case "gcn":
		stack(n, s, sizes, (*Batch[T]).adjacency, func(p place) layer[T, *autograd.Sparse[T]] {
			return nn.NewGCN(m, p.name, p.in, p.out, nn.GCNOptions{Finish: p.finish})
		})
	case "sage":
		stack(n, s, sizes, (*Batch[T]).adjacency, func(p place) layer[T, *autograd.Sparse[T]] {
			options := nn.SAGEOptions{Finish: p.finish}
			if s.Aggregator == "max" {
				options.Aggregator = nn.MaxAggregator
			}
			return nn.NewSAGE(m, p.name, p.in, p.out, options)
		})
	case "gat":
		stack(n, s, sizes, (*Batch[T]).mask, func(p place) layer[T, *attention.Mask] {
			return nn.NewGAT(m, p.name, p.in, p.out, nn.GATOptions{Heads: p.heads, AttentionDropout: s.Dropout, Finish: p.finish})
		})
	case "gatv2":
		stack(n, s, sizes, (*Batch[T]).mask, func(p place) layer[T, *attention.Mask] {
			return nn.NewGATv2(m, p.name, p.in, p.out, nn.GATOptions{Heads: p.heads, AttentionDropout: s.Dropout, Finish: p.finish})
		})
	case "transformer":
		stack(n, s, sizes, (*Batch[T]).mask, func(p place) layer[T, *attention.Mask] {
			return nn.NewTransformer(m, p.name, p.in, p.out, nn.TransformerOptions{Heads: p.heads, AttentionDropout: s.Dropout, Finish: p.finish})
		})
	case "rgcn":
		stack(n, s, sizes, (*Batch[T]).relations, func(p place) layer[T, *nn.Relations[T]] {
			return nn.NewRGCN(m, p.name, p.in, p.out, 2*sizes.Relations, nn.RGCNOptions{Bases: s.Bases, Finish: p.finish})
		})
	default:
		n.Logits = gin(m, s, sizes)
	}
}
