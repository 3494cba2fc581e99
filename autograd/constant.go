package autograd

import (
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
)

// Full returns a constant that holds v in every element. Without a shape it is a scalar,
// which broadcasts to any operand.
func Full[T dense.Elem](t *Tape, v float64, shape ...int) *Var[T] {
	return Apply(t, "autograd.Full", shape, func(h *handle.Handle, y *dense.Tensor[T]) error { return dense.Fill(h, y, v) })
}

// FromSlice returns a constant that holds a copy of data, in row-major order. Without a
// shape it is a scalar. Under capture every replay sees what data holds now.
//
// It is kept until the tape is closed, so its [Var.Value] can be given wherever an
// operation takes a tensor, such as the targets of a loss.
func FromSlice[T dense.Elem](t *Tape, data []T, shape ...int) *Var[T] {
	return fromSlice(t, "autograd.FromSlice", data, shape)
}

// Indices is the value of [FromSlice] for a vector of indices or labels. The tape owns it.
//
//	rows := autograd.Gather(t, x, 0, autograd.Indices(t, []int32{2, 0}))
func Indices(t *Tape, indices []int32) *dense.Tensor[int32] {
	return fromSlice(t, "autograd.Indices", indices, []int{len(indices)}).Value()
}

func fromSlice[T dense.Elem](t *Tape, name string, data []T, shape []int) *Var[T] {
	y := Apply(t, name, shape, func(h *handle.Handle, y *dense.Tensor[T]) error { return y.SetSlice(h, data) })
	y.Keep()
	return y
}
