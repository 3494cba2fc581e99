package nn

import (
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/layout"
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
	return listed(m, name, l)
}

// Forward applies l to the last axis of x, which may have any others.
func (l *Linear[T]) Forward(t *autograd.Tape, x *autograd.Var[T]) *autograd.Var[T] {
	if !usable(t, "nn.Linear", l) {
		return nil
	}
	w, shape := l.Weight.Var(t), x.Shape()
	if t.Err() == nil && x != nil && (len(shape) == 0 || x.Size(-1) != w.Size(0)) {
		t.Fail(errs.In("nn.Linear", errs.Shape("x is %s, %s is %s", layout.FormatShape(shape), l.Weight.Name, layout.FormatShape(w.Shape()))))
	}
	if len(shape) == 0 || len(shape) == 2 {
		return l.finisher.consume(t, autograd.MatMul(t, x, w), l.Bias)
	}
	// As a batch, the gradient would hold a matrix of weights for each item.
	leading := shape[:len(shape)-1]
	rows := x.Reshape(layout.RowMajor(leading...).Len(), x.Size(-1))
	defer rows.Close()
	y := autograd.MatMul(t, rows, w)
	defer y.Close()
	return l.finisher.consume(t, y.Reshape(append(leading, w.Size(1))...), l.Bias)
}

// ForwardSparse is Forward for sparse features.
func (l *Linear[T]) ForwardSparse(t *autograd.Tape, x *autograd.Sparse[T]) *autograd.Var[T] {
	if !usable(t, "nn.Linear", l) {
		return nil
	}
	return l.finisher.consume(t, autograd.SpMM(t, x, l.Weight.Var(t)), l.Bias)
}
