package autograd

import (
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/layout"
)

func unary[T dense.Float](t *Tape, name string, a axes, op func(h *handle.Handle, y, x *dense.Tensor[T]) error, x *Var[T]) *Var[T] {
	return applyAlong(t, name, a, x.Shape(), func(h *handle.Handle, y *dense.Tensor[T]) error { return op(h, y, x.Value()) }, x)
}

// builtin applies op, which computes the named row of package expr's table.
func builtin[T dense.Float](t *Tape, name, function string, op func(h *handle.Handle, y, x *dense.Tensor[T]) error, x *Var[T], scalars ...float64) *Var[T] {
	y := unary(t, name, losesZeros.along(eachElement), op, x)
	deriveBuiltin(y, function, []*Var[T]{x}, scalars...)
	return y
}

// Abs returns |x|. Its gradient at 0 is 0.
func Abs[T dense.Float](t *Tape, x *Var[T]) *Var[T] {
	return builtin(t, "autograd.Abs", "abs", dense.Abs[T], x)
}

// Sqrt returns √x.
func Sqrt[T dense.Float](t *Tape, x *Var[T]) *Var[T] {
	return builtin(t, "autograd.Sqrt", "sqrt", dense.Sqrt[T], x)
}

// Exp returns eˣ.
func Exp[T dense.Float](t *Tape, x *Var[T]) *Var[T] {
	return builtin(t, "autograd.Exp", "exp", dense.Exp[T], x)
}

// Log returns ln x.
func Log[T dense.Float](t *Tape, x *Var[T]) *Var[T] {
	return builtin(t, "autograd.Log", "log", dense.Log[T], x)
}

// Log1p returns ln(1 + x).
func Log1p[T dense.Float](t *Tape, x *Var[T]) *Var[T] {
	return builtin(t, "autograd.Log1p", "log1p", dense.Log1p[T], x)
}

// Sin returns sin x.
func Sin[T dense.Float](t *Tape, x *Var[T]) *Var[T] {
	return builtin(t, "autograd.Sin", "sin", dense.Sin[T], x)
}

// Cos returns cos x.
func Cos[T dense.Float](t *Tape, x *Var[T]) *Var[T] {
	return builtin(t, "autograd.Cos", "cos", dense.Cos[T], x)
}

// Clamp returns min(max(x, lo), hi). The gradient passes where x is in the
// range, its bounds included.
func Clamp[T dense.Float](t *Tape, x *Var[T], lo, hi float64) *Var[T] {
	return builtin(t, "autograd.Clamp", "clamp", func(h *handle.Handle, y, x *dense.Tensor[T]) error {
		return dense.Clamp(h, y, x, lo, hi)
	}, x, lo, hi)
}

// Compare returns 1 where a stands in the relation to b, and 0 elsewhere. The
// result is a constant.
func Compare[T dense.Float](t *Tape, a *Var[T], relation dense.Relation, b *Var[T]) *Var[T] {
	return binary(t, "autograd.Compare", losesZeros, func(h *handle.Handle, y, a, b *dense.Tensor[T]) error {
		return dense.Compare(h, y, a, relation, b)
	}, a, b)
}

// Select returns a where mask is not 0, and b elsewhere. No gradient goes to mask.
func Select[T dense.Float](t *Tape, mask, a, b *Var[T]) *Var[T] {
	shape := layout.Common(mask.Shape(), a.Shape(), b.Shape())
	y := applyAlong(t, "autograd.Select", losesZeros.along(eachElement), shape, func(h *handle.Handle, y *dense.Tensor[T]) error {
		return dense.Select(h, y, mask.Value(), a.Value(), b.Value())
	}, mask, a, b)
	deriveBuiltin(y, "where", []*Var[T]{mask, a, b})
	return y
}
