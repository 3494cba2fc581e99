package nn

import (
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// LinearOptions configure a linear layer. The zero value is the common case.
type LinearOptions struct {
	NoBias bool
	Finish
}

// Linear is x·Weight + Bias. As in PyTorch, both start uniform in ±1/√in.
type Linear[T dense.Float] struct {
	Weight *Param[T] // in×out, named NAME.weight
	Bias   *Param[T] // out, named NAME.bias; nil if there is none

	finisher *Finisher[T]
}

// NewLinear adds a layer from in to out features to m.
func NewLinear[T dense.Float](m *Model[T], name string, in, out int, options LinearOptions) *Linear[T] {
	l := &Linear[T]{Weight: m.NewParam(name+".weight", fanIn[T](in), in, out), finisher: NewFinisher(m, options.Finish)}
	if !options.NoBias {
		l.Bias = m.NewParam(name+".bias", fanIn[T](in), out)
	}
	m.AddPyGNames(name, l, l.pygNames)
	return built(m, l)
}

// pygNames are those of PyTorch's and PyG's Linear.
func (l *Linear[T]) pygNames(d *StateDict) {
	l.Weight.BindTransposed(d, "weight")
	l.Bias.Bind(d, "bias")
}

// Forward applies l to the last axis of x, which may have any others.
func (l *Linear[T]) Forward(t *autograd.Tape, x *autograd.Var[T]) *autograd.Var[T] {
	if !usable(t, "nn.Linear", l) {
		return nil
	}
	w, shape := l.Weight.Var(t), x.Shape()
	if t.Err() == nil && x != nil && (len(shape) == 0 || x.Size(-1) != w.Size(0)) {
		t.Fail(errs.In("nn.Linear", errs.Shape("x is %v, %s is %v", shape, l.Weight.Name, w.Shape())))
	}
	if len(shape) == 0 || len(shape) == 2 {
		return l.finisher.afterProduct(t, x, w, l.Bias)
	}
	return l.finisher.after(t, l.Bias, func() *autograd.Var[T] {
		// As a batch, the gradient would hold a matrix of weights for each item.
		leading, rows := shape[:len(shape)-1], 1
		for _, n := range leading {
			rows *= n
		}
		return autograd.MatMul(t, x.Reshape(rows, x.Size(-1)), w).Reshape(append(leading, w.Size(1))...)
	})
}

// ForwardSparse is Forward for sparse features.
func (l *Linear[T]) ForwardSparse(t *autograd.Tape, x *autograd.Sparse[T]) *autograd.Var[T] {
	if !usable(t, "nn.Linear", l) {
		return nil
	}
	return l.finisher.after(t, l.Bias, func() *autograd.Var[T] { return autograd.SpMM(t, x, l.Weight.Var(t)) })
}

// term returns the part of l's result that comes from x, where l takes a concatenation that
// has x from the column first on. The term that starts at 0 has the bias.
func (l *Linear[T]) term(t *autograd.Tape, x *autograd.Var[T], first int) *autograd.Var[T] {
	product := func() *autograd.Var[T] { return autograd.MatMul(t, x, l.rows(t, first, x.Size(1))) }
	if first > 0 {
		return product()
	}
	return l.finisher.after(t, l.Bias, product)
}

// rows returns n rows of l's weight, from first on.
func (l *Linear[T]) rows(t *autograd.Tape, first, n int) *autograd.Var[T] {
	return l.Weight.Var(t).Slice(0, first, first+n)
}
