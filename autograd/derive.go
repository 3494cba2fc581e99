package autograd

import (
	"slices"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/layout"
)

// Derive gives the operation that made y its gradient for the input x. Call it
// for each input, before y is used.
//
// If the gradient of x is needed, [Tape.Backward] calls gradient, which must
// overwrite dx given dy. These have the shapes of x and y, and any strides, and
// both have the factor of [Options.LossScale].
// The variables whose values gradient reads must be listed: others may be freed
// by then.
func Derive[Y, X dense.Float](y *Var[Y], x *Var[X], gradient func(h *handle.Handle, dx *dense.Tensor[X], dy *dense.Tensor[Y]) error, reads ...Variable) {
	DeriveBroadcast(y, x, nil, gradient, reads...)
}

// DeriveBroadcast is [Derive] for an operation that broadcast x to a shape. dx has that
// shape, and the tape sums it to the shape of x. A nil shape stands for that of x.
func DeriveBroadcast[Y, X dense.Float](y *Var[Y], x *Var[X], shape []int, gradient func(h *handle.Handle, dx *dense.Tensor[X], dy *dense.Tensor[Y]) error, reads ...Variable) {
	if y.node().hasGradient(gradient != nil) && y.n.needsRule(x.node(), shape, reads) {
		y.n.addRule(x.n, func(dy share) {
			x.n.receive(x.n.shapeOr(shape), func(dx core.Array) {
				y.n.failGradient(gradient(y.n.tape.h, tensor[X](dx), tensor[Y](dy.Array)))
			})
		}, reads)
	}
}

// DeriveAdding is [DeriveBroadcast] for a function that sets dx to the gradient plus
// beta·dx, as a matrix product can. That saves a tensor and a pass over memory when x
// is used more than once. beta is 0 or 1. At 0, dx holds anything, even NaN.
func DeriveAdding[Y, X dense.Float](y *Var[Y], x *Var[X], shape []int, gradient func(h *handle.Handle, dx *dense.Tensor[X], dy *dense.Tensor[Y], beta float64) error, reads ...Variable) {
	if y.node().hasGradient(gradient != nil) && y.n.needsRule(x.node(), shape, reads) {
		y.n.addRule(x.n, func(dy share) {
			x.n.accumulate(x.n.shapeOr(shape), func(dx core.Array, beta float64) {
				y.n.failGradient(gradient(y.n.tape.h, tensor[X](dx), tensor[Y](dy.Array), beta))
			})
		}, reads)
	}
}

// Input is an input of an operation, for [DeriveJoint].
type Input[T dense.Float] struct {
	// Var is nil for an optional input that was left out.
	Var *Var[T]
	// Shape is what the operation broadcast Var to, as in [DeriveBroadcast].
	Shape []int
}

// DeriveJoint is [Derive] for inputs whose gradients share work. [Tape.Backward] calls
// gradient once, and it must overwrite each dx[i], the gradient of inputs[i]. That is nil
// if it is not needed. The same variable may be several of the inputs.
func DeriveJoint[Y, X dense.Float](y *Var[Y], inputs []Input[X], gradient func(h *handle.Handle, dx []*dense.Tensor[X], dy *dense.Tensor[Y]) error, reads ...Variable) {
	if !y.node().hasGradient(gradient != nil) {
		return
	}
	var first *node
	for _, in := range slices.Backward(inputs) {
		if in.Var != nil && y.n.needsRule(in.Var.n, in.Shape, reads) {
			first = in.Var.n
		}
	}
	if first == nil {
		return
	}
	inputs = slices.Clone(inputs)
	y.n.addRule(first, func(dy share) {
		dx := make([]*dense.Tensor[X], len(inputs))
		receiveAll(inputs, dx, func() { y.n.failGradient(gradient(y.n.tape.h, dx, tensor[Y](dy.Array))) })
	}, reads)
}

// receiveAll makes room in dx for each gradient that is wanted, runs compute, and adds them up.
func receiveAll[T dense.Float](inputs []Input[T], dx []*dense.Tensor[T], compute func()) {
	switch {
	case len(inputs) == 0:
		compute()
	case !wanted(inputs[0].Var):
		receiveAll(inputs[1:], dx[1:], compute)
	default:
		x := inputs[0].Var.n
		x.receive(x.shapeOr(inputs[0].Shape), func(room core.Array) {
			dx[0] = tensor[T](room)
			receiveAll(inputs[1:], dx[1:], compute)
		})
	}
}

// deriveCall is [Derive] for a kernel that has no public call.
func deriveCall(y, x Variable, gradient func(c *core.Call, dx, dy core.View), reads ...Variable) {
	n := x.node()
	y.node().derive(n, func(dy share) {
		n.receive(n.shape(), func(dx core.Array) {
			n.tape.do(backward, func(c *core.Call) { gradient(c, c.Out("dx", dx), c.In("dy", dy.Array)) })
		})
	}, reads...)
}

// derive records run as the rule from n to x, if x needs one. Such a rule can hand on dy
// itself, or a view of it.
func (n *node) derive(x *node, run func(dy share), reads ...Variable) {
	if n != nil && n.needsRule(x, nil, reads) {
		n.addRule(x, run, reads)
	}
}

// hasGradient tells whether n is a result, and refuses a gradient function that is not given.
func (n *node) hasGradient(given bool) bool {
	return n != nil && (given || n.tape.check(n.name, errs.Argument("the gradient function is nil")))
}

// needsRule checks x, an input of n that was broadcast to shape, and what a rule would
// read. It tells whether the gradient of x is wanted.
func (n *node) needsRule(x *node, shape []int, reads []Variable) bool {
	t := n.tape
	switch {
	case !t.accepts(n.name, x) || !t.accepts(n.name, reads...):
		return false
	case x.index >= n.index:
		return t.check(n.name, errs.Argument("a gradient is given for the result of %s, which is not older", x.name))
	case !x.wanted || t.spent:
		return false
	case shape != nil && !x.value.Broadcasts(shape):
		return t.check(n.name, errs.Shape("an input of %v does not broadcast to its gradient, of %s", x.value.Layout, layout.FormatShape(shape)))
	}
	if n.soils {
		x.soil()
	}
	return true
}

// addRule records run as the rule from n to x, and holds what it reads.
func (n *node) addRule(x *node, run func(dy share), reads []Variable) {
	r := rule{run: run, reads: make([]*buffer, 0, len(reads))}
	for _, v := range reads {
		value := &v.node().value
		r.reads = append(r.reads, value.as(value.Array).buffer)
		n.tape.guard(n.name, value.Array)
	}
	n.wanted, n.rules, n.divisor, n.weight = true, append(n.rules, r), max(n.divisor, x.divisor), max(n.weight, x.weight)
}

func (n *node) shapeOr(shape []int) []int {
	if shape == nil {
		return n.shape()
	}
	return shape
}

func (n *node) failGradient(err error) {
	if err != nil {
		n.tape.check(backward+": the gradient of "+n.name, err)
	}
}
