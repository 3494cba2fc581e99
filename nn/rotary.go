package nn

import (
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// RotaryOptions configure [Rotary]. The zero value rotates all the features.
type RotaryOptions struct {
	autograd.RotaryOptions
	// Width, which is even, rotates only so many of the first features of each row.
	Width int
}

// Check returns the error that [NewRotary] would give its model for o.
func (o RotaryOptions) Check() error {
	if o.Width < 0 || o.Width%2 != 0 {
		return errs.Argument("Width is %d, which is negative or odd", o.Width)
	}
	return o.RotaryOptions.Check()
}

// Rotary is [autograd.Rotary] for the queries and keys of a model. It has no
// parameters.
type Rotary[T dense.Float] struct{ options RotaryOptions }

// NewRotary makes a layer. One can serve a whole model.
func NewRotary[T dense.Float](m *Model[T], options RotaryOptions) *Rotary[T] {
	m.Fail(errs.In("nn.NewRotary", options.Check()))
	return built(m, &Rotary[T]{options})
}

// Forward applies l to x, which is […, rows, width]. Nil positions number the rows.
func (l *Rotary[T]) Forward(t *autograd.Tape, x *autograd.Var[T], positions *dense.Tensor[int32]) *autograd.Var[T] {
	if !usable(t, "nn.Rotary", l) {
		return nil
	}
	width := l.options.Width
	if width == 0 || width == x.Size(-1) {
		return autograd.Rotary(t, x, positions, l.options.RotaryOptions)
	}
	return autograd.Scope(t, func() *autograd.Var[T] {
		first, rest := x.Slice(-1, 0, width), x.Slice(-1, width, x.Size(-1))
		return autograd.Concat(t, -1, autograd.Rotary(t, first, positions, l.options.RotaryOptions), rest)
	})
}
