package recipe

import (
	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/nn"
)

// rgcn is the relational graph convolutional network of Schlichtkrull et al.
var rgcn = Model{
	Name: "rgcn", Targets: []Target{Nodes}, Sampled: true,
	Edges:    Edges{Form: AsRelations},
	settings: []string{"bases"},
	defaults: func(s *Settings) { s.Dropout, s.WeightDecay, s.Epochs = 0, 0, 50 },
	network:  builders{buildRGCN[float32], buildRGCN[half.BFloat16]},
}

// buildRGCN needs no embedding in a plain stack: without features its first layer has a
// vector for each node and relation.
func buildRGCN[T dense.Float](n *Network[T], s Settings, sizes Sizes) {
	featureless := sizes.Features == 0 && !s.Residual
	if featureless {
		sizes.Features = sizes.Nodes
	}
	n.connect(sizes, activation.ReLU(), func(l layerSpec) layer[T] {
		conv := nn.NewRGCN(n.Model, l.name, l.in, l.out, 2*sizes.Relations, nn.RGCNOptions{Bases: s.Bases, Finish: l.finish})
		result := onRelations(conv)
		if featureless {
			result.forwardFeatureless = func(t *autograd.Tape, b *Batch[T]) *autograd.Var[T] {
				if b.sampled != nil {
					list, nodes := b.sampled.Blocks[0].List, b.sampled.Nodes
					relations, err := nn.NodeRelations(t.Handle(), list, nodes, sizes.Nodes)
					return conv.ForwardNodes(t, b.own(t, relations, err), nodes.Slice(0, 0, list.Targets))
				}
				part := *conv
				if b.picks != nil { // The targets are then not the first nodes.
					part.Self = &nn.Param[T]{Value: b.learned(t, conv.Self).Value()}
				}
				return part.ForwardFeatureless(t, b.Relations)
			}
		}
		return result
	})
}
