package nn

import (
	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/ops/activate"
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
	m.Fail(errs.In("nn.Finish", activate.Pass{Func: activate.Func(finish.Activation), Rate: finish.Dropout}.Check()))
	if m.Err() != nil {
		return nil
	}
	return &Finisher[T]{finish, m.random}
}

// Forward returns dropout(activation(x + bias)). The bias may be nil.
func (l *Finisher[T]) Forward(t *autograd.Tape, x *autograd.Var[T], bias *Param[T]) *autograd.Var[T] {
	if !usable(t, "nn.Finisher", l) {
		return nil
	}
	options := autograd.ActivateOptions[T]{Bias: bias.optional(t), Dropout: l.finish.Dropout, Random: l.random}
	return autograd.Activate(t, x, l.finish.Activation, options)
}

// consume is Forward for a layer's own result, which it closes.
func (l *Finisher[T]) consume(t *autograd.Tape, y *autograd.Var[T], bias *Param[T]) *autograd.Var[T] {
	defer y.Close()
	return l.Forward(t, y, bias)
}

// usable fails t if the named layer is nil, and tells whether the pass can go on.
func usable[Layer any](t *autograd.Tape, name string, l *Layer) bool {
	if l == nil {
		t.Fail(errs.In(name, errs.Argument("the layer is nil: see the error of its model")))
	}
	return t.Err() == nil
}

// built returns l, or nil if m has failed.
func built[T dense.Float, Layer any](m *Model[T], l *Layer) *Layer {
	if m.Err() != nil {
		return nil
	}
	return l
}
