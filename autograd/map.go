package autograd

import (
	"slices"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/formula"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/kernel/expr"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/mapsum"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

// Map returns f(operands…), element by element, as [dense.Map] computes it. The operands
// broadcast to one shape.
//
// That is one pass over memory, and all the gradients together are another. They hold on to
// the operands that they read, and to no step between those and the result.
func Map[T dense.Float](t *Tape, f *formula.Formula, operands ...*Var[T]) *Var[T] {
	return applyFormula(t, "autograd.Map", commonShape(operands), dense.Map[T], f, operands)
}

// MapSum returns the sums of f(operands…) that [dense.MapSum] computes for a destination of
// the given shape. With a nil one it is the sum of all, as in a loss.
func MapSum[T dense.Float](t *Tape, shape []int, f *formula.Formula, operands ...*Var[T]) *Var[T] {
	if slices.ContainsFunc(operands, func(x *Var[T]) bool { return isPadded(x) }) { // The terms of the padding must be cleared.
		return Scope(t, func() *Var[T] {
			if num.TypeOf[T]().Size() >= 4 {
				return sumTo(t, shape, Map(t, f, operands...))
			}
			wide := make([]*Var[float32], len(operands)) // Half precision may hold the sum, and not its terms.
			for i, x := range operands {
				wide[i] = Convert[float32](t, x)
			}
			return Convert[T](t, MapSum(t, shape, f, wide...))
		})
	}
	return applyFormula(t, "autograd.MapSum", shape, dense.MapSum[T], f, operands)
}

// sumTo sums x over the axes along which a shape is broadcast to it.
func sumTo[T dense.Float](t *Tape, shape []int, x *Var[T]) *Var[T] {
	whole := layout.Common(shape, x.Shape())
	var axes []int
	for back := 1; back <= len(whole); back++ {
		if back > len(shape) || shape[len(shape)-back] == 1 {
			axes = append(axes, -back)
		}
	}
	if x = x.Broadcast(whole...); axes != nil {
		x = Sum(t, x, axes...)
	}
	return x.Reshape(shape...)
}

func applyFormula[T dense.Float](t *Tape, name string, shape []int,
	op func(*handle.Handle, *dense.Tensor[T], *formula.Formula, ...*dense.Tensor[T]) error, f *formula.Formula, operands []*Var[T],
) *Var[T] {
	values, inputs := make([]*dense.Tensor[T], len(operands)), make([]Variable, len(operands))
	for i, x := range operands {
		values[i], inputs[i] = x.Value(), x
	}
	y := applyAlong(t, name, losesZeros.along(eachElement), shape, func(h *handle.Handle, y *dense.Tensor[T]) error { return op(h, y, f, values...) }, inputs...)
	deriveFunction(y, (*expr.Function)(f), operands)
	noteShrinking(y, (*expr.Function)(f), operands)
	return y
}

// noteShrinking tells the loss scale what y = f(operands…) may divide each gradient by: the
// constants of f, and any other operand that is one number, such as a count.
func noteShrinking[T dense.Float](y *Var[T], f *expr.Function, operands []*Var[T]) {
	if y == nil {
		return
	}
	for i, x := range operands {
		if !f.Differentiable(i) {
			continue
		}
		y.node().shrinks(x.node(), 1/f.Gain(i))
		if slices.ContainsFunc(operands, func(other *Var[T]) bool { return other != x && other.Value().Len() == 1 }) {
			y.node().shrinksByData(x.node())
		}
	}
}

func commonShape[T dense.Float](variables []*Var[T]) (shape []int) {
	for _, x := range variables {
		shape = layout.Common(shape, x.Shape())
	}
	return shape
}

// deriveBuiltin is deriveFunction for a row of package expr's table.
func deriveBuiltin[T dense.Float](y *Var[T], name string, operands []*Var[T], scalars ...float64) {
	deriveFunction(y, expr.Builtin(name, len(operands)+len(scalars)), operands, scalars...)
}

// deriveFunction gives y = f(operands…, scalars…) the gradients of its operands.
func deriveFunction[T dense.Float](y *Var[T], f *expr.Function, operands []*Var[T], scalars ...float64) {
	if y == nil {
		return
	}
	var which uint8
	var inputs []Input[T]
	// An operand that lacks the padding of y gets a gradient of y's shape, which is cleared before it is summed.
	spread := func(x *Var[T]) []int {
		if !isPadded(y) || !y.n.soils || x.n.value.Rank == y.n.value.Rank && x.n.counts() == y.n.counts() {
			return nil
		}
		return y.Shape()
	}
	for i, x := range operands {
		if wanted(x) && f.Differentiable(i) {
			which, inputs = which|1<<i, append(inputs, Input[T]{x, spread(x)})
		}
	}
	if which == 0 {
		return
	}
	// The program's inputs are the operands, the scalars, dy and y.
	p, saved := f.Gradient(which), slices.Concat(operands, make([]*Var[T], len(scalars)+1), []*Var[T]{y})
	var reads []Variable
	for i, x := range saved {
		if x != nil && p.Reads(i) {
			reads = append(reads, x)
		} else {
			saved[i] = nil
		}
	}
	DeriveJoint(y, inputs, func(h *handle.Handle, dx []*dense.Tensor[T], dy *dense.Tensor[T]) error {
		return core.Do((*core.Stream)(h), y.n.name, func(c *core.Call) error {
			in, out := make([]pointwise.Input, len(saved)), make([]core.View, len(dx))
			for i, x := range saved {
				in[i].View = x.in(c, "an operand")
			}
			for i, s := range scalars {
				in[len(operands)+i].Scalar = s
			}
			in[len(in)-2].View = core.In(c, "dy", dy)
			for i := range dx {
				out[i] = c.Out("dx", core.Unwrap(dx[i]))
			}
			mapsum.Run(c, p, layout.Common(commonShape(operands), y.Shape()), out, in)
			for i, input := range inputs {
				if input.Shape != nil {
					clearPadding(c, out[i], y.n.counts())
				}
			}
			return nil
		})
	}, reads...)
}
