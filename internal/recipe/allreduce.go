package recipe

import (
	"slices"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/dist"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/nn"
)

// gradientBucket holds all the gradients and the loss side by side, so that one all-reduce
// sums them over the ranks.
type gradientBucket[T dense.Float] struct {
	group *dist.Group
	flat  *dense.Tensor[float32]
	// These are views of flat.
	slots []slot[T]
	loss  *dense.Tensor[float32]
	// tables are the sparse gradients, which are exchanged one by one.
	tables []*autograd.SparseGrad[T]
}

type slot[T dense.Float] struct {
	grad *dense.Tensor[T]
	sum  *dense.Tensor[float32]
}

// Distribute makes the steps data-parallel over the ranks of g: each step whose batch has a
// Total applies the gradient of the whole batch, of which the other ranks have the rest.
// It can be called once.
func (l *Learner[T]) Distribute(h *handle.Handle, g *dist.Group) (err error) {
	if g.Size() > 1 {
		l.bucket, err = newGradientBucket(h, g, slices.DeleteFunc(l.Model.Params(), func(p *nn.Param[T]) bool { return p == l.embedding && l.shardOver != nil }))
	}
	return err
}

func newGradientBucket[T dense.Float](h *handle.Handle, g *dist.Group, params []*nn.Param[T]) (b gradientBucket[T], err error) {
	// Each slot starts on 16 bytes, for the widest loads.
	const align = 4
	padded := func(p *nn.Param[T]) int { return (p.Grad.Len() + align - 1) / align * align }
	var learned []*nn.Param[T]
	length := 0
	for _, p := range params {
		if p.Grad != nil {
			learned, length = append(learned, p), length+padded(p)
		} else if p.SparseGrad != nil {
			b.tables = append(b.tables, p.SparseGrad)
		}
	}
	if b.flat, err = dense.Zeros[float32](h, length+1); err != nil {
		return b, err
	}
	b.group, b.loss = g, b.flat.Index(0, length)
	at := 0
	for _, p := range learned {
		b.slots = append(b.slots, slot[T]{p.Grad, b.flat.Slice(0, at, at+p.Grad.Len()).Reshape(p.Grad.Shape()...)})
		at += padded(p)
	}
	return b, nil
}

// average replaces the gradients and the loss by their sums over the ranks, in which
// this rank's have the given weight.
func (b *gradientBucket[T]) average(h *handle.Handle, loss *dense.Tensor[float32], weight float64) error {
	if err := dense.Copy(h, b.loss, loss); err != nil {
		return err
	}
	for _, s := range b.slots {
		if err := dense.Convert(h, s.sum, s.grad); err != nil {
			return err
		}
	}
	if err := dense.Scale(h, b.flat, weight, b.flat); err != nil {
		return err
	}
	if err := dist.AllReduce(h, b.flat, b.flat, b.group, dist.Sum); err != nil {
		return err
	}
	for _, s := range b.slots {
		if err := dense.Convert(h, s.grad, s.sum); err != nil {
			return err
		}
	}
	for _, grad := range b.tables {
		if err := grad.Scale(h, weight); err != nil {
			return err
		}
		if err := dist.SumSparse(h, grad, b.group); err != nil {
			return err
		}
	}
	return dense.Copy(h, loss, b.loss)
}
