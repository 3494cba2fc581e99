package autograd

import (
	"slices"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/num"
)

// Apply adds an operation to t. It checks the inputs, makes a row-major y of
// the given shape, and has forward overwrite it. Errors start with name.
//
// The result is a constant until [Derive] gives it a gradient. With a nil
// forward it holds anything, and is room for a second result of the next
// operation, such as one that only a gradient reads.
//
// It refuses a padded input, whose rows forward might mix: see [Var.Unpadded].
func Apply[T dense.Elem](t *Tape, name string, shape []int, forward func(h *handle.Handle, y *dense.Tensor[T]) error, inputs ...Variable) *Var[T] {
	if !t.accepts(name, inputs...) {
		return nil
	}
	if i := slices.IndexFunc(inputs, isPadded); i >= 0 {
		t.check(name, errs.Argument("input %d is padded, and the operation does not know of padding: see Var.Unpadded", i+1))
		return nil
	}
	y := &Var[T]{n: t.newNode(name, t.alloc(name, num.TypeOf[T](), shape))}
	if t.err != nil || forward != nil && !t.check(name, forward(t.h, y.Value())) {
		return nil
	}
	return y
}
