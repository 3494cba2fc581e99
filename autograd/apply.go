package autograd

import (
	"slices"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/num"
)

// Apply adds an operation to t. It checks the inputs, makes a row-major y of
// the given shape, and has forward overwrite it. Errors start with name.
//
// The result is a constant until [Derive] gives it a gradient. With a nil
// forward it holds anything, and is room for a second result of the next
// operation, such as one that only a gradient reads.
func Apply[T dense.Elem](t *Tape, name string, shape []int, forward func(h *handle.Handle, y *dense.Tensor[T]) error, inputs ...Variable) *Var[T] {
	if !t.accepts(name, inputs...) {
		return nil
	}
	y := &Var[T]{n: t.newNode(name, t.alloc(name, num.TypeOf[T](), shape))}
	if t.err != nil || forward != nil && !t.check(name, forward(t.h, y.Value())) {
		return nil
	}
	return y
}

// Derive gives the operation that made y its gradient for the input x. Call it
// for each input, before y is used.
//
// If the gradient of x is needed, [Tape.Backward] calls gradient, which must
// overwrite dx given dy. These have the shapes of x and y, and any strides, and
// both have the factor of [Options.LossScale].
// The variables whose values gradient reads must be listed: others may be freed
// by then.
func Derive[Y, X dense.Float](y *Var[Y], x *Var[X], gradient func(h *handle.Handle, dx *dense.Tensor[X], dy *dense.Tensor[Y]) error, reads ...Variable) {
	if n := y.node(); n != nil && gradient == nil {
		n.tape.check(n.name, errs.Argument("the gradient function is nil"))
	}
	deriveAs(y, x, x.Shape(), gradient, reads...)
}

// deriveAs is Derive for a dx of the shape that the operation broadcast x to.
func deriveAs[Y, X dense.Float](y *Var[Y], x *Var[X], shape []int, gradient func(h *handle.Handle, dx *dense.Tensor[X], dy *dense.Tensor[Y]) error, reads ...Variable) {
	y.node().derive(x.node(), func(dy share) {
		x.n.receive(shape, func(dx core.Array) {
			y.n.failGradient(gradient(y.n.tape.h, tensor[X](dx), tensor[Y](dy.Array)))
		})
	}, reads...)
}

// deriveAdding is deriveAs for a gradient that can add beta·dx, which saves a
// pass over memory when x is used more than once.
func deriveAdding[T dense.Float](y, x *Var[T], shape []int, gradient func(h *handle.Handle, dx, dy *dense.Tensor[T], beta float64) error, reads ...Variable) {
	y.node().derive(x.node(), func(dy share) {
		x.n.accumulate(shape, func(dx core.Array, beta float64) {
			y.n.failGradient(gradient(y.n.tape.h, tensor[T](dx), tensor[T](dy.Array), beta))
		})
	}, reads...)
}

// target is an input of an operation that computes all its gradients at once.
type target[T dense.Float] struct {
	x     *Var[T]
	shape []int             // that the operation broadcast x to
	dx    **dense.Tensor[T] // is set to where the gradient goes, if that is wanted
}

// deriveTogether is deriveAs for one call that overwrites the dx of every target
// that is wanted. Several may have the same x.
func deriveTogether[T dense.Float](y *Var[T], targets []target[T], gradients func(dy *dense.Tensor[T]) error, reads ...Variable) {
	targets = slices.DeleteFunc(targets, func(to target[T]) bool { return !wanted(to.x) })
	// Each receive makes room before it goes on to the next, and adds up after.
	var receive func(rest []target[T], dy share)
	receive = func(rest []target[T], dy share) {
		if len(rest) == 0 {
			y.n.failGradient(gradients(tensor[T](dy.Array)))
			return
		}
		rest[0].x.n.receive(rest[0].shape, func(dx core.Array) {
			*rest[0].dx = tensor[T](dx)
			receive(rest[1:], dy)
		})
	}
	if len(targets) > 0 {
		y.n.derive(targets[0].x.n, func(dy share) { receive(targets, dy) }, reads...)
	}
}

func (n *node) failGradient(err error) {
	if err != nil {
		n.tape.check(backward+": the gradient of "+n.name, err)
	}
}
