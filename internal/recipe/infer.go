package recipe

import (
	"cmp"
	"errors"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/sample"
)

// Infer returns the logits of all of g's nodes, with all their neighbours, a layer at a
// time. x is nil for a network without features. Stop, unless nil, can end it with an
// error between two chunks. The caller closes the result.
func (n *Network[T]) Infer(h *handle.Handle, g *sample.Graph[T], x *sample.Features[T], place sample.Place, stop func() error) (*sample.Features[T], error) {
	var own *sample.Features[T]
	if n.embedding != nil {
		var err error
		if own, err = sample.FromTensor(n.embedding.Value); err != nil {
			return nil, err
		}
		x = own
	}
	for _, l := range n.stages(Logits) {
		y, err := sample.Infer(h, g, x, l.width, func(y *dense.Tensor[T], chunk *sample.Batch[T]) error {
			if stop != nil {
				if err := stop(); err != nil {
					return err
				}
			}
			return n.inferChunk(h, l, y, chunk)
		}, sample.InferOptions{Place: place})
		if err = cmp.Or(err, own.Close()); err != nil {
			return nil, errors.Join(err, y.Close())
		}
		x, own = y, y
	}
	return x, nil
}

func (n *Network[T]) inferChunk(h *handle.Handle, l layer[T], y *dense.Tensor[T], chunk *sample.Batch[T]) error {
	var b Batch[T]
	defer b.Close()
	t := autograd.NewTape(h, autograd.Options{Inference: true})
	defer t.Close()
	if err := b.borrow(h, n.settings, chunk, Truth{}); err != nil {
		return err
	}
	var out *autograd.Var[T]
	if chunk.SparseFeatures != nil {
		out = l.forwardSparse(t, &b, autograd.ConstSparse(t, chunk.SparseFeatures))
	} else {
		out = l.forward(t, &b, 0, autograd.Const(t, chunk.Features))
	}
	if err := t.Err(); err != nil {
		return err
	}
	return dense.Copy(h, y, out.Value())
}
