package recipe

import (
	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/nn"
)

// sage is the GraphSAGE of Hamilton, Ying and Leskovec.
var sage = Model{
	Name: "sage", Targets: []Target{Nodes}, Sampled: true,
	Edges:    Edges{Form: AsMatrix},
	settings: []string{"aggregator"},
	defaults: func(s *Settings) { s.Aggregator = "mean" },
	network:  builders{buildSAGE[float32], buildSAGE[half.BFloat16]},
}

var aggregators = table[nn.Aggregator]{{"mean", nn.MeanAggregator}, {"max", nn.MaxAggregator}}

func (s Settings) aggregatesByMaximum() bool {
	return s.Aggregator != "" && aggregators.get(s.Aggregator) == nn.MaxAggregator
}

func buildSAGE[T dense.Float](n *Network[T], s Settings, sizes Sizes) {
	n.connect(sizes, activation.ReLU(), func(l layerSpec) layer[T] {
		conv := nn.NewSAGE(n.Model, l.name, l.in, l.out, nn.SAGEOptions{Aggregator: aggregators.get(s.Aggregator), Finish: l.finish})
		finisher, result := nn.NewFinisher(n.Model, l.finish), onMatrix(conv)
		result.forwardSparse = func(t *autograd.Tape, b *Batch[T], x *autograd.Sparse[T]) *autograd.Var[T] {
			if b.maximum.terms != nil {
				return b.maximum.forward(t, conv, finisher, x)
			}
			return conv.ForwardSparse(t, b.adjacency(t, 0), x)
		}
		if conv != nil && !s.aggregatesByMaximum() { // For a nil one the model has the error.
			result.joined = joinedLayer[T]{conv.Self, conv.Neighbor, conv.Bias, l.finish}
		}
		return result
	})
}
