package autograd

import (
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

func unary[T dense.Float](t *Tape, name string, op func(h *handle.Handle, y, x *dense.Tensor[T]) error, x *Var[T]) *Var[T] {
	return Apply(t, name, x.Shape(), func(h *handle.Handle, y *dense.Tensor[T]) error { return op(h, y, x.Value()) }, x)
}

// deriveMap gives y the gradient op(dy, operand) for x.
func deriveMap[T dense.Float](y, x *Var[T], op pointwise.Op, operand *Var[T]) {
	deriveCall(y, x, func(c *core.Call, dx, dy core.View) {
		pointwise.Map(c, op, dx, dy, core.In(c, "an operand", operand.Value()))
	}, operand)
}

// Abs returns |x|. Its gradient at 0 is 0.
func Abs[T dense.Float](t *Tape, x *Var[T]) *Var[T] {
	y := unary(t, "autograd.Abs", dense.Abs[T], x)
	deriveMap(y, x, pointwise.AbsGrad, x)
	return y
}

// Sqrt returns √x.
func Sqrt[T dense.Float](t *Tape, x *Var[T]) *Var[T] {
	y := unary(t, "autograd.Sqrt", dense.Sqrt[T], x)
	Derive(y, x, func(h *handle.Handle, dx, dy *dense.Tensor[T]) error {
		if err := dense.Scale(h, dx, 2, y.Value()); err != nil {
			return err
		}
		return dense.Div(h, dx, dy, dx)
	}, y)
	return y
}

// Exp returns eˣ.
func Exp[T dense.Float](t *Tape, x *Var[T]) *Var[T] {
	y := unary(t, "autograd.Exp", dense.Exp[T], x)
	deriveMap(y, x, pointwise.Mul, y)
	return y
}

// Log returns ln x.
func Log[T dense.Float](t *Tape, x *Var[T]) *Var[T] {
	y := unary(t, "autograd.Log", dense.Log[T], x)
	deriveMap(y, x, pointwise.Div, x)
	return y
}

// Sin returns sin x.
func Sin[T dense.Float](t *Tape, x *Var[T]) *Var[T] {
	y := unary(t, "autograd.Sin", dense.Sin[T], x)
	Derive(y, x, func(h *handle.Handle, dx, dy *dense.Tensor[T]) error {
		if err := dense.Cos(h, dx, x.Value()); err != nil {
			return err
		}
		return dense.Mul(h, dx, dx, dy)
	}, x)
	return y
}

// Cos returns cos x.
func Cos[T dense.Float](t *Tape, x *Var[T]) *Var[T] {
	y := unary(t, "autograd.Cos", dense.Cos[T], x)
	Derive(y, x, func(h *handle.Handle, dx, dy *dense.Tensor[T]) error {
		if err := dense.Sin(h, dx, x.Value()); err != nil {
			return err
		}
		if err := dense.Mul(h, dx, dx, dy); err != nil {
			return err
		}
		return dense.Scale(h, dx, -1, dx)
	}, x)
	return y
}

// Clamp returns min(max(x, lo), hi). The gradient passes where x is in the
// range, its bounds included.
func Clamp[T dense.Float](t *Tape, x *Var[T], lo, hi float64) *Var[T] {
	y := unary(t, "autograd.Clamp", func(h *handle.Handle, y, x *dense.Tensor[T]) error {
		return dense.Clamp(h, y, x, lo, hi)
	}, x)
	deriveCall(y, x, func(c *core.Call, dx, dy core.View) {
		pointwise.ClampGrad(c, dx, dy, core.In(c, "x", x.Value()), lo, hi)
	}, x)
	return y
}

// Compare returns 1 where a stands in the relation to b, and 0 elsewhere. The
// result is a constant.
func Compare[T dense.Float](t *Tape, a *Var[T], relation dense.Relation, b *Var[T]) *Var[T] {
	return binary(t, "autograd.Compare", func(h *handle.Handle, y, a, b *dense.Tensor[T]) error {
		return dense.Compare(h, y, a, relation, b)
	}, a, b)
}

// Select returns a where mask is not 0, and b elsewhere. No gradient goes to mask.
func Select[T dense.Float](t *Tape, mask, a, b *Var[T]) *Var[T] {
	shape := broadcast(mask.Shape(), a.Shape(), b.Shape())
	y := Apply(t, "autograd.Select", shape, func(h *handle.Handle, y *dense.Tensor[T]) error {
		return dense.Select(h, y, mask.Value(), a.Value(), b.Value())
	}, mask, a, b)
	DeriveBroadcast(y, a, shape, func(h *handle.Handle, da, dy *dense.Tensor[T]) error {
		if err := dense.Fill(h, da, 0); err != nil {
			return err
		}
		return dense.Select(h, da, mask.Value(), dy, da)
	}, mask)
	DeriveBroadcast(y, b, shape, func(h *handle.Handle, db, dy *dense.Tensor[T]) error {
		if err := dense.Fill(h, db, 0); err != nil {
			return err
		}
		return dense.Select(h, db, mask.Value(), db, dy)
	}, mask)
	return y
}
