package recipe

import (
	"cmp"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/dist"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/nn"
)

// exchange sums the gradients and the loss over the ranks, in one all-reduce.
type exchange[T dense.Float] struct {
	group *dist.Group
	flat  *dense.Tensor[float32]
	// These are views of flat.
	slots []slot[T]
	loss  *dense.Tensor[float32]
}

type slot[T dense.Float] struct {
	grad *dense.Tensor[T]
	sum  *dense.Tensor[float32]
}

// Share has each later step whose batch has a Total take the gradient of the whole
// batch, of which the other ranks of g have the rest. It can be called once.
func (l *Learner[T]) Share(h *handle.Handle, g *dist.Group) (err error) {
	if g.Size() > 1 {
		l.exchange, err = newExchange(h, g, l.Model.Params())
	}
	return err
}

func newExchange[T dense.Float](h *handle.Handle, g *dist.Group, params []*nn.Param[T]) (e exchange[T], err error) {
	// Each slot starts on 16 bytes, for the widest loads.
	const align = 4
	padded := func(p *nn.Param[T]) int { return (p.Grad.Len() + align - 1) / align * align }
	var learned []*nn.Param[T]
	length := 0
	for _, p := range params {
		if p.Grad != nil {
			learned, length = append(learned, p), length+padded(p)
		}
	}
	if e.flat, err = dense.Zeros[float32](h, length+1); err != nil {
		return e, err
	}
	e.group, e.loss = g, e.flat.Index(0, length)
	at := 0
	for _, p := range learned {
		e.slots = append(e.slots, slot[T]{p.Grad, e.flat.Slice(0, at, at+p.Grad.Len()).Reshape(p.Grad.Shape()...)})
		at += padded(p)
	}
	return e, nil
}

// average replaces the gradients and the loss by their sums over the ranks, in which
// this rank's have the given weight.
func (e *exchange[T]) average(h *handle.Handle, loss *dense.Tensor[float32], weight float64) error {
	err := dense.Copy(h, e.loss, loss)
	for _, s := range e.slots {
		err = cmp.Or(err, dense.Convert(h, s.sum, s.grad))
	}
	if err = cmp.Or(err, dense.Scale(h, e.flat, weight, e.flat)); err != nil {
		return err
	}
	if err := dist.AllReduce(h, e.flat, e.flat, e.group, dist.Sum); err != nil {
		return err
	}
	for _, s := range e.slots {
		err = cmp.Or(err, dense.Convert(h, s.grad, s.sum))
	}
	return cmp.Or(err, dense.Copy(h, loss, e.loss))
}
