package autograd

import (
	"math"

	"github.com/edgewise-go/edgewise/blas"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

// MatMul returns a·b, as [blas.Gemm] computes it. Leading axes are batches.
func MatMul[T dense.Float](t *Tape, a, b *Var[T]) *Var[T] {
	batch := layout.Common(leading(a.Shape(), 2), leading(b.Shape(), 2))
	y := applyAlong(t, "autograd.MatMul", keepsZeros.along("mk,kn=mn"), batched(batch, a.Size(-2), b.Size(-1)), func(h *handle.Handle, y *dense.Tensor[T]) error {
		return blas.Gemm(h, y, 1, a.Value(), b.Value(), 0)
	}, a, b)
	deriveMatMul(y, a, b, batch)
	return y
}

func deriveMatMul[T dense.Float](y, a, b *Var[T], batch []int) {
	m, k, n := a.Size(-2), a.Size(-1), b.Size(-1)
	DeriveAdding(y, a, batched(batch, m, k), func(h *handle.Handle, da, dy *dense.Tensor[T], beta float64) error {
		return blas.Gemm(h, da, 1, dy, b.Value().T(), beta)
	}, b)
	DeriveAdding(y, b, batched(batch, k, n), func(h *handle.Handle, db, dy *dense.Tensor[T], beta float64) error {
		return blas.Gemm(h, db, 1, a.Value().T(), dy, beta)
	}, a)
}

func binary[T dense.Float](t *Tape, name string, z zeros, op func(h *handle.Handle, y, a, b *dense.Tensor[T]) error, a, b *Var[T]) *Var[T] {
	return applyAlong(t, name, z.along(eachElement), layout.Common(a.Shape(), b.Shape()), func(h *handle.Handle, y *dense.Tensor[T]) error {
		return op(h, y, a.Value(), b.Value())
	}, a, b)
}

// deriveLinear gives y the gradient for an x that it holds alpha times.
func deriveLinear[T dense.Float](y, x *Var[T], alpha float64) {
	if alpha == 1 {
		y.node().derive(x.node(), x.node().pass)
		return
	}
	DeriveAdding(y, x, y.Shape(), func(h *handle.Handle, dx, dy *dense.Tensor[T], beta float64) error {
		return dense.AddScaled(h, dx, alpha, dy, beta, dx)
	})
	if alpha != 0 {
		y.node().shrinks(x.node(), 1/math.Abs(alpha))
	}
}

// Add returns a + b.
func Add[T dense.Float](t *Tape, a, b *Var[T]) *Var[T] {
	y := binary(t, "autograd.Add", keepsZeros, dense.Add[T], a, b)
	deriveLinear(y, a, 1)
	deriveLinear(y, b, 1)
	return y
}

// Sub returns a − b.
func Sub[T dense.Float](t *Tape, a, b *Var[T]) *Var[T] {
	y := binary(t, "autograd.Sub", keepsZeros, dense.Sub[T], a, b)
	deriveLinear(y, a, 1)
	deriveLinear(y, b, -1)
	return y
}

// AddScaled returns alpha·a + beta·b.
func AddScaled[T dense.Float](t *Tape, alpha float64, a *Var[T], beta float64, b *Var[T]) *Var[T] {
	y := binary(t, "autograd.AddScaled", keepsZeros, func(h *handle.Handle, y, a, b *dense.Tensor[T]) error {
		return dense.AddScaled(h, y, alpha, a, beta, b)
	}, a, b)
	deriveLinear(y, a, alpha)
	deriveLinear(y, b, beta)
	return y
}

// Scale returns alpha·x.
func Scale[T dense.Float](t *Tape, alpha float64, x *Var[T]) *Var[T] {
	y := applyAlong(t, "autograd.Scale", keepsZeros.along(eachElement), x.Shape(), func(h *handle.Handle, y *dense.Tensor[T]) error {
		return dense.Scale(h, y, alpha, x.Value())
	}, x)
	deriveLinear(y, x, alpha)
	return y
}

// Mul returns the element-wise product of a and b.
func Mul[T dense.Float](t *Tape, a, b *Var[T]) *Var[T] {
	y := binary(t, "autograd.Mul", keepsZeros, dense.Mul[T], a, b)
	deriveBuiltin(y, "*", []*Var[T]{a, b})
	y.node().shrinksByData(a.node())
	y.node().shrinksByData(b.node())
	return y
}

// Div returns the element-wise quotient of a and b.
func Div[T dense.Float](t *Tape, a, b *Var[T]) *Var[T] {
	y := binary(t, "autograd.Div", losesZeros, dense.Div[T], a, b)
	deriveBuiltin(y, "/", []*Var[T]{a, b})
	y.node().shrinksByData(a.node())
	return y
}

// Convert returns a row-major copy of x, rounded to the type To.
func Convert[To, From dense.Elem](t *Tape, x *Var[From]) *Var[To] {
	y := applyAlong(t, "autograd.Convert", keepsZeros.along(eachElement), x.Shape(), func(h *handle.Handle, y *dense.Tensor[To]) error {
		return dense.Convert(h, y, x.Value())
	}, x)
	if num.TypeOf[To]() != num.Int32 {
		deriveCall(y, x, pointwise.Copy)
	}
	return y
}
