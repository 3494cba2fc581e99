package recipe

import (
	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/nn"
)

// gin is the graph isomorphism network of Xu et al.
var gin = Model{
	Name: "gin", Classifies: Graphs,
	Edges: Edges{Form: AsMatrix},
	defaults: func(s *Settings) {
		s.Layers, s.Hidden, s.WeightDecay, s.Schedule, s.Epochs, s.Batch, s.Folds = 4, 32, 0, "step", 100, 32, 10
	},
	network: builders{buildGIN[float32], buildGIN[half.BFloat16]},
}

// buildGIN puts a linear head on the sum-pooled input and the sum-pooled output of each
// layer. Without features each node has one, which the batch sets to 1.
func buildGIN[T dense.Float](n *Network[T], s Settings, sizes Sizes) {
	m, features := n.Model, max(sizes.Features, 1)
	layers, in := make([]*nn.GIN[T], s.Layers), features
	for i := range layers {
		name := layerName(i)
		first, second := linearNormReLU(m, name+".first", in, s.Hidden), linearNormReLU(m, name+".second", s.Hidden, s.Hidden)
		mlp := func(t *autograd.Tape, x *autograd.Var[T]) *autograd.Var[T] { return second(t, first(t, x)) }
		layers[i], in = nn.NewGIN(m, name, mlp, nn.GINOptions{}), s.Hidden
	}
	drop := nn.NewDropout(m, s.Dropout)
	head := nn.NewLinear(m, "head", features+s.Layers*s.Hidden, sizes.Classes, nn.LinearOptions{})
	n.Logits = func(t *autograd.Tape, b *Batch[T]) *autograd.Var[T] {
		a, members, x := autograd.ConstSparse(t, b.Adjacency), autograd.ConstSparse(t, b.Members), autograd.Const(t, b.Features)
		sums := []*autograd.Var[T]{nn.SumPool(t, members, x)}
		for _, l := range layers {
			x = l.Forward(t, a, x)
			sums = append(sums, nn.SumPool(t, members, x))
		}
		return head.Forward(t, drop.Forward(t, autograd.Concat(t, 1, sums...)))
	}
}

// linearNormReLU makes a linear layer with batch norm and a ReLU. The norm would cancel
// a bias.
func linearNormReLU[T dense.Float](m *nn.Model[T], name string, in, out int) func(*autograd.Tape, *autograd.Var[T]) *autograd.Var[T] {
	linear := nn.NewLinear(m, name, in, out, nn.LinearOptions{NoBias: true})
	norm := nn.NewBatchNorm(m, name+".norm", out, nn.BatchNormOptions{Finish: nn.Finish{Activation: activation.ReLU()}})
	return func(t *autograd.Tape, x *autograd.Var[T]) *autograd.Var[T] {
		return autograd.Scope(t, func() *autograd.Var[T] { return norm.Forward(t, linear.Forward(t, x)) })
	}
}
