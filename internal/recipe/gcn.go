package recipe

import (
	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/nn"
)

// gcn is the graph convolutional network of Kipf and Welling.
var gcn = Model{
	Name: "gcn", Targets: []Target{Nodes}, Sampled: true,
	Edges:         Edges{Form: AsMatrix, SelfLoops: true, Normalize: true},
	noDecayInLast: true,
	network:       builders{buildGCN[float32], buildGCN[half.BFloat16]},
}

func buildGCN[T dense.Float](n *Network[T], _ Settings, sizes Sizes) {
	n.connect(sizes, activation.ReLU(), func(l layerSpec) layer[T] {
		conv := nn.NewGCN(n.Model, l.name, l.in, l.out, nn.GCNOptions{Finish: l.finish})
		result := onMatrix(conv)
		if conv != nil { // Else the model has the error.
			result.joined = joinedLayer[T]{nil, conv.Weight, conv.Bias, l.finish}
		}
		return result
	})
}
