package recipe

import (
	"cmp"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/recipe/internal/aggregate"
	"github.com/edgewise-go/edgewise/nn"
)

// joinedLayer is a layer that is linear in the mean of a node's neighbours and in the node itself,
// or without self in the sum of its neighbours. As the first of a sampled step it is one product.
type joinedLayer[T dense.Float] struct {
	self, neighbors, bias *nn.Param[T]
	finish                nn.Finish
}

// joinsFeatures tells whether the first layer takes the dense features of a sampled batch
// in one pass. That does not depend on where they are, since it changes the rounding.
func (n *Network[T]) joinsFeatures(t *autograd.Tape, b *Batch[T]) bool {
	fanout, _ := ParseFanout(n.settings.Fanout) // The settings have been checked.
	return n.layers[0].joined.neighbors != nil && t.Training() &&
		aggregate.Suits(t.Handle(), b.sampled.Blocks[0].Matrix, fanout[len(fanout)-1], cmp.Or(b.table, b.sampled.Features).Size(1))
}

// onJoinedFeatures applies dropout and the first layer in that way.
func (n *Network[T]) onJoinedFeatures(t *autograd.Tape, b *Batch[T]) *autograd.Var[T] {
	l, block, random := n.layers[0].joined, b.sampled.Blocks[0].Matrix, n.Model.Random()
	w := l.neighbors.Var(t)
	if l.self != nil {
		w = autograd.Concat(t, 0, l.self.Var(t), w)
	}
	targets, _ := block.Dims()
	var x *dense.Tensor[T]
	autograd.Apply(t, "the joined features", []int{targets, w.Size(0)}, func(h *handle.Handle, y *dense.Tensor[T]) (err error) {
		x, err = aggregate.Join(h, y, block, aggregate.Sources[T]{
			X: cmp.Or(b.table, b.sampled.Features), Whole: b.table != nil, Nodes: b.sampled.Nodes, Rate: n.inputDropout(), Random: random,
		})
		return err
	}).Keep()
	return autograd.Linear(t, autograd.Const(t, x), w, l.finish.Activation, autograd.ActivateOptions[T]{Bias: l.bias.Var(t), Dropout: l.finish.Dropout, Random: random})
}
