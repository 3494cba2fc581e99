package nn

import (
	"cmp"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/ops/rotary"
)

// RotaryOptions configure [Rotary]. The zero value turns all the features.
type RotaryOptions struct {
	autograd.RotaryOptions
	// Width, which is even, turns only so many of the first features of each row.
	Width int
}

// Rotary is [autograd.Rotary] for the queries and keys of a model. It has no
// parameters.
type Rotary[T dense.Float] struct{ options RotaryOptions }

// NewRotary makes a layer. One can serve a whole model.
func NewRotary[T dense.Float](m *Model[T], options RotaryOptions) *Rotary[T] {
	err := rotary.CheckBase(cmp.Or(options.Base, 1))
	if options.Width < 0 || options.Width%2 != 0 {
		err = errs.Argument("Width is %d, which is negative or odd", options.Width)
	}
	m.Fail(errs.In("nn.NewRotary", err))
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
	first, rest := x.Slice(-1, 0, width), x.Slice(-1, width, x.Size(-1))
	turned := autograd.Rotary(t, first, positions, l.options.RotaryOptions)
	defer closeVars(first, rest, turned)
	return autograd.Concat(t, -1, turned, rest)
}
