package nn

import (
	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// Finish is what a layer does last, in the same pass over memory as its bias. The
// options of layers embed it, and the zero value is nothing.
//
//	nn.LinearOptions{Finish: nn.Finish{Activation: activation.ReLU(), Dropout: 0.5}}
type Finish struct {
	Activation activation.Func
	// Dropout is the rate at which elements are dropped after the activation, by
	// the model's generator. It is off on a tape that is not for training.
	Dropout float64
}

// Finisher applies a [Finish]: at the end of a new kind of layer, or on its own,
// such as after a residual sum.
type Finisher[T dense.Float] struct {
	finish Finish
	random *dense.Random
}

// NewFinisher makes a layer that has no parameters, and draws from m's generator.
func NewFinisher[T dense.Float](m *Model[T], finish Finish) *Finisher[T] {
	m.Fail(errs.In("nn.Finish", finish.Activation.Check()))
	checkRate(m, "nn.Finish", "the dropout rate", finish.Dropout)
	return built(m, &Finisher[T]{finish, m.Random()})
}

// Forward returns dropout(activation(x + bias)). The bias may be nil.
func (l *Finisher[T]) Forward(t *autograd.Tape, x *autograd.Var[T], bias *Param[T]) *autograd.Var[T] {
	if !usable(t, "nn.Finisher", l) {
		return nil
	}
	return autograd.Activate(t, x, l.finish.Activation, l.options(t, bias))
}

func (l *Finisher[T]) options(t *autograd.Tape, bias *Param[T]) autograd.ActivateOptions[T] {
	return autograd.ActivateOptions[T]{Bias: optional(t, bias), Dropout: l.finish.Dropout, Random: l.random}
}

// afterProduct is Forward for x·w, which can take it on the way.
func (l *Finisher[T]) afterProduct(t *autograd.Tape, x, w *autograd.Var[T], bias *Param[T]) *autograd.Var[T] {
	if !usable(t, "nn.Finisher", l) {
		return nil
	}
	return autograd.Linear(t, x, w, l.finish.Activation, l.options(t, bias))
}

// after is Forward for the result of formula. The steps of formula are freed before the
// activation needs memory, and its result after that.
func (l *Finisher[T]) after(t *autograd.Tape, bias *Param[T], formula func() *autograd.Var[T]) *autograd.Var[T] {
	return autograd.Scope(t, func() *autograd.Var[T] { return l.Forward(t, autograd.Scope(t, formula), bias) })
}
