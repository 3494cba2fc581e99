package recipe

import (
	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/nn"
)

// layer is a graph layer that finds its edges in a batch, whatever their form. It takes
// the given block of a sampled batch.
type layer[T dense.Float] struct {
	forward func(t *autograd.Tape, b *Batch[T], block int, x *autograd.Var[T]) *autograd.Var[T]
	// These are for a first layer. forwardFeatureless is nil unless it takes no input.
	forwardSparse      func(t *autograd.Tape, b *Batch[T], x *autograd.Sparse[T]) *autograd.Var[T]
	forwardFeatureless func(t *autograd.Tape, b *Batch[T]) *autograd.Var[T]
	joined             joinedLayer[T] // may be empty
	width              int            // of its output
}

// step is a function of each node on its own.
type step[T dense.Float] = func(*autograd.Tape, *autograd.Var[T]) *autograd.Var[T]

// then returns l followed by a step.
func (l layer[T]) then(next step[T]) layer[T] {
	return layer[T]{
		forward: func(t *autograd.Tape, b *Batch[T], block int, x *autograd.Var[T]) *autograd.Var[T] {
			return next(t, l.forward(t, b, block, x))
		},
		forwardSparse: func(t *autograd.Tape, b *Batch[T], x *autograd.Sparse[T]) *autograd.Var[T] {
			return next(t, l.forwardSparse(t, b, x))
		},
		width: l.width,
	}
}

// after returns l as a first layer, behind an encoder that takes no edges.
func (l layer[T]) after(encoder layer[T]) layer[T] {
	return layer[T]{
		forward: func(t *autograd.Tape, b *Batch[T], block int, x *autograd.Var[T]) *autograd.Var[T] {
			return l.forward(t, b, block, encoder.forward(t, b, block, x))
		},
		forwardSparse: func(t *autograd.Tape, b *Batch[T], x *autograd.Sparse[T]) *autograd.Var[T] {
			return l.forward(t, b, 0, encoder.forwardSparse(t, b, x))
		},
		width: l.width,
	}
}

// targetsOf returns the rows of x that belong to so many targets of a block.
func targetsOf[T dense.Float](x *autograd.Var[T], targets int) *autograd.Var[T] {
	if x.Size(0) == targets { // A slice's gradient would need a copy.
		return x
	}
	return x.Slice(0, 0, targets)
}

// convolution is a layer of package nn that takes its edges as an E.
type convolution[T dense.Float, E any] interface {
	Forward(t *autograd.Tape, edges E, x *autograd.Var[T]) *autograd.Var[T]
	ForwardSparse(t *autograd.Tape, edges E, x *autograd.Sparse[T]) *autograd.Var[T]
}

func onMatrix[T dense.Float](conv convolution[T, *autograd.Sparse[T]]) layer[T] {
	return layerOf(conv, (*Batch[T]).adjacency)
}

func onMask[T dense.Float](conv convolution[T, *attention.Mask]) layer[T] {
	return layerOf(conv, (*Batch[T]).mask)
}

func onRelations[T dense.Float](conv convolution[T, *nn.Relations[T]]) layer[T] {
	return layerOf(conv, (*Batch[T]).relations)
}

func layerOf[T dense.Float, E any](conv convolution[T, E], edgesOf func(b *Batch[T], t *autograd.Tape, block int) E) layer[T] {
	return layer[T]{
		forward: func(t *autograd.Tape, b *Batch[T], block int, x *autograd.Var[T]) *autograd.Var[T] {
			return conv.Forward(t, edgesOf(b, t, block), x)
		},
		forwardSparse: func(t *autograd.Tape, b *Batch[T], x *autograd.Sparse[T]) *autograd.Var[T] {
			return conv.ForwardSparse(t, edgesOf(b, t, 0), x)
		},
	}
}
