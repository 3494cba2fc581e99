package nn

import (
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// Dropout zeroes each element with a probability, and scales the others to keep
// the mean. Every use draws afresh, so one layer can serve a whole model. On a
// tape that is not for training it returns its input.
type Dropout[T dense.Float] struct {
	rate   float64
	random *dense.Random
}

// NewDropout makes a layer that drops with probability rate, from m's generator.
func NewDropout[T dense.Float](m *Model[T], rate float64) *Dropout[T] {
	checkRate(m, "nn.NewDropout", "rate", rate)
	return built(m, &Dropout[T]{rate, m.Random()})
}

// Forward applies l to x.
func (l *Dropout[T]) Forward(t *autograd.Tape, x *autograd.Var[T]) *autograd.Var[T] {
	if !l.active(t) {
		return x
	}
	return autograd.Dropout(t, x, l.random, l.rate)
}

// ForwardSparse applies l to the values of x. A dropped entry stays, as a zero.
func (l *Dropout[T]) ForwardSparse(t *autograd.Tape, x *autograd.Sparse[T]) *autograd.Sparse[T] {
	if !l.active(t) {
		return x
	}
	return autograd.NewSparse(t, x.Pattern(), l.Forward(t, x.Values()))
}

func (l *Dropout[T]) active(t *autograd.Tape) bool {
	if l == nil {
		t.Fail(errs.In("nn.Dropout", errs.Argument("the layer is nil: see the error of its model")))
		return false
	}
	return l.rate > 0 && t.Training()
}
