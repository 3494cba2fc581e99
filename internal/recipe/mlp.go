package recipe

import (
	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/nn"
)

// mlp sees only each node's own features, and so shows what the edges add.
var mlp = Model{
	Name: "mlp", Targets: []Target{Nodes, Graphs}, Sampled: true,
	Edges:   Edges{Form: Unused},
	network: builders{buildMLP[float32], buildMLP[half.BFloat16]},
}

func buildMLP[T dense.Float](n *Network[T], _ Settings, sizes Sizes) {
	n.connect(sizes, activation.ReLU(), func(l layerSpec) layer[T] {
		return onNodes(nn.NewLinear(n.Model, l.name, l.in, l.out, nn.LinearOptions{Finish: l.finish}))
	})
}

// onNodes returns a layer that takes no edges.
func onNodes[T dense.Float](linear *nn.Linear[T]) layer[T] {
	return layer[T]{
		forward: func(t *autograd.Tape, _ *Batch[T], _ int, x *autograd.Var[T]) *autograd.Var[T] {
			return linear.Forward(t, x)
		},
		forwardSparse: func(t *autograd.Tape, _ *Batch[T], x *autograd.Sparse[T]) *autograd.Var[T] {
			return linear.ForwardSparse(t, x)
		},
	}
}
