package recipe

import (
	"cmp"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/recipe/internal/aggregate"
	"github.com/edgewise-go/edgewise/nn"
	"github.com/edgewise-go/edgewise/sample"
)

// joinedLayer is a layer that is linear in the mean of a node's neighbours and in the node itself,
// or without self in the sum of its neighbours. As the first of a sampled step it is one product.
type joinedLayer[T dense.Float] struct {
	self, neighbors, bias *nn.Param[T]
	finish                nn.Finish
}

// joins tells whether the first layer takes the dense features of a batch in one pass. That does
// not depend on where they are, since it changes the rounding.
func (s *SampledSteps[T]) joins(batch *sample.Batch[T]) bool {
	return s.learner.layers[0].joined.neighbors != nil && aggregate.Suits(s.h, batch.Blocks[0].Matrix, s.firstFanout, cmp.Or(s.table, batch.Features).Size(1))
}

// join makes that pass, and gives take the rest of the batch: it lacks the first block, and its
// features are the joined ones. That is a fraction of the batch, and so is cheap to pad.
func (s *SampledSteps[T]) join(h *handle.Handle, batch *sample.Batch[T], take func(rest *sample.Batch[T]) error) error {
	l := s.learner
	x, err := aggregate.Join(h, batch.Blocks[0].Matrix, aggregate.Sources[T]{
		X: cmp.Or(s.table, batch.Features), Whole: s.table != nil, Nodes: batch.Nodes, Rate: l.inputDropout(), Random: l.Model.Random(),
	}, l.layers[0].joined.self != nil)
	if err != nil {
		return err
	}
	defer x.Close()
	return take(&sample.Batch[T]{Blocks: batch.Blocks[1:], Nodes: batch.Nodes.Slice(0, 0, x.Size(0)), Seeds: batch.Seeds, Features: x, Total: batch.Total})
}

// forward applies l to joined features.
func (l joinedLayer[T]) forward(t *autograd.Tape, x *dense.Tensor[T], random *dense.Random) *autograd.Var[T] {
	w := l.neighbors.Var(t)
	if l.self != nil {
		w = autograd.Concat(t, 0, l.self.Var(t), w)
	}
	return autograd.Linear(t, autograd.Const(t, x), w, l.finish.Activation, autograd.ActivateOptions[T]{Bias: l.bias.Var(t), Dropout: l.finish.Dropout, Random: random})
}
