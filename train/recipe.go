package train

import (
	"maps"
	"slices"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/nn"
	"github.com/edgewise-go/edgewise/optim"
)

// recipe is a model with the way to train it.
type recipe struct {
	epochs int
	rate   float64
	// propagation makes the matrix that the layers take of the adjacency matrix.
	propagation func(adjacency *hostcsr.Matrix[float32]) (*hostcsr.Matrix[float32], error)
	// build adds the layers to m.
	build func(m *nn.Model[float32], features, classes int) (network, []optim.Group[float32])
}

// network gives the logits of every node.
type network func(t *autograd.Tape, a *autograd.Sparse[float32], x features) *autograd.Var[float32]

var recipes = map[string]recipe{
	"gcn": {epochs: 200, rate: 0.01, propagation: gcnPropagation, build: buildGCN},
}

// Models lists the names that [Options.Model] can have.
func Models() []string { return slices.Sorted(maps.Keys(recipes)) }

func gcnPropagation(adjacency *hostcsr.Matrix[float32]) (*hostcsr.Matrix[float32], error) {
	looped, err := adjacency.AddSelfLoops()
	if err != nil {
		return nil, err
	}
	return looped.NormalizeSymmetric()
}

func buildGCN(m *nn.Model[float32], in, classes int) (network, []optim.Group[float32]) {
	const hidden = 16
	first := nn.NewGCN(m, "first", in, hidden, nn.GCNOptions{})
	second := nn.NewGCN(m, "second", hidden, classes, nn.GCNOptions{})
	drop := nn.NewDropout(m, 0.5)
	net := func(t *autograd.Tape, a *autograd.Sparse[float32], x features) *autograd.Var[float32] {
		var y *autograd.Var[float32]
		if x.sparse != nil {
			y = first.ForwardSparse(t, a, drop.ForwardSparse(t, autograd.ConstSparse(t, x.sparse)))
		} else {
			y = first.Forward(t, a, drop.Forward(t, autograd.Const(t, x.dense)))
		}
		return second.Forward(t, a, drop.Forward(t, autograd.ReLU(t, y)))
	}
	return net, []optim.Group[float32]{{Params: m.Params("first"), WeightDecay: 5e-4}, {Params: m.Params("second")}}
}
