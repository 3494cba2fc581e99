package recipe

import (
	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/nn"
)

// gin is the graph isomorphism network of Xu et al.
var gin = Model{
	Name: "gin", Targets: []Target{Graphs},
	Edges: Edges{Form: AsMatrix},
	defaults: func(s *Settings) {
		s.Layers, s.Hidden, s.WeightDecay, s.Schedule, s.Epochs, s.Batch, s.Folds = 4, 32, 0, "step", 100, graphsInBatch, folds
	},
	network: builders{buildGIN[float32], buildGIN[half.BFloat16]},
}

// The defaults for a collection of graphs.
const graphsInBatch, folds = 32, 10

func buildGIN[T dense.Float](n *Network[T], s Settings, sizes Sizes) {
	if !s.Residual {
		buildPublishedGIN(n, s, sizes)
		return
	}
	n.connect(sizes, activation.ReLU(), func(l layerSpec) layer[T] {
		first := linearNormReLU(n.Model, l.name+".first", l.in, l.out)
		second := nn.NewLinear(n.Model, l.name+".second", l.out, l.out, nn.LinearOptions{Finish: l.finish})
		return newGIN(n.Model, l.name, l.in, sizes.EdgeFeatures, first, second.Forward)
	})
}

// newGIN makes a layer whose network has two steps. If the edges have features, it is GINE.
func newGIN[T dense.Float](m *nn.Model[T], name string, in, edgeFeatures int, first, second step[T]) layer[T] {
	conv := nn.NewGIN(m, name, func(t *autograd.Tape, x *autograd.Var[T]) *autograd.Var[T] { return second(t, first(t, x)) }, nn.GINOptions{})
	if edgeFeatures == 0 {
		return onMatrix(conv)
	}
	edges := nn.NewLinear(m, name+".edges", edgeFeatures, in, nn.LinearOptions{})
	return layer[T]{forward: func(t *autograd.Tape, b *Batch[T], hop int, x *autograd.Var[T]) *autograd.Var[T] {
		return conv.With(nn.Extras[T]{Edges: edges.Forward(t, autograd.Const(t, b.EdgeFeatures))}).Forward(t, b.adjacency(t, hop), x)
	}}
}

// buildPublishedGIN puts a linear head on the sum-pooled input and the sum-pooled output of each layer.
func buildPublishedGIN[T dense.Float](n *Network[T], s Settings, sizes Sizes) {
	m, features := n.Model, n.inputWidth(sizes)
	layers, in := make([]layer[T], s.Layers), features
	for i := range layers {
		name := layerName(i)
		first, second := linearNormReLU(m, name+".first", in, s.Hidden), linearNormReLU(m, name+".second", s.Hidden, s.Hidden)
		layers[i], in = newGIN(m, name, in, sizes.EdgeFeatures, first, second), s.Hidden
	}
	drop := nn.NewDropout(m, s.Dropout)
	head := nn.NewLinear(m, "head", features+s.Layers*s.Hidden, sizes.Classes, nn.LinearOptions{})
	n.Embed = func(t *autograd.Tape, b *Batch[T]) *autograd.Var[T] {
		outputs := []*autograd.Var[T]{autograd.Const(t, b.Features)}
		for i, l := range layers {
			outputs = append(outputs, l.forward(t, b, 0, outputs[i]))
		}
		return pooledSideBySide(t, autograd.ConstSparse(t, b.Members), outputs)
	}
	n.Logits = func(t *autograd.Tape, b *Batch[T]) *autograd.Var[T] {
		return head.Forward(t, drop.Forward(t, n.Embed(t, b)))
	}
}

// pooledSideBySide returns the sums of each matrix over each graph. On a GPU a few nodes are
// copied sooner than a pool is launched for each matrix.
func pooledSideBySide[T dense.Float](t *autograd.Tape, members *autograd.Sparse[T], x []*autograd.Var[T]) *autograd.Var[T] {
	const few = 1 << 20 // elements
	if last := x[len(x)-1]; t.Handle().Backend() == handle.CUDA && len(x)*last.Size(0)*last.Size(1) <= few {
		return autograd.Scope(t, func() *autograd.Var[T] { return nn.SumPool(t, members, autograd.Concat(t, 1, x...)) })
	}
	for i := range x {
		x[i] = nn.SumPool(t, members, x[i])
	}
	return autograd.Concat(t, 1, x...)
}

// linearNormReLU makes a linear layer with batch norm and a ReLU. The norm would cancel
// a bias.
func linearNormReLU[T dense.Float](m *nn.Model[T], name string, in, out int) step[T] {
	linear := nn.NewLinear(m, name, in, out, nn.LinearOptions{NoBias: true})
	norm := nn.NewBatchNorm(m, name+".norm", out, nn.BatchNormOptions{Finish: nn.Finish{Activation: activation.ReLU()}})
	return func(t *autograd.Tape, x *autograd.Var[T]) *autograd.Var[T] {
		return autograd.Scope(t, func() *autograd.Var[T] { return norm.Forward(t, linear.Forward(t, x)) })
	}
}
