package dense

import (
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

// write runs body as the named call, with dst checked as its destination.
func write[T Elem](h *handle.Handle, name string, dst *Tensor[T], body func(c *core.Call, dst core.View)) error {
	return core.Do((*core.Stream)(h), name, func(c *core.Call) error {
		dst := core.In(c, "dst", dst)
		c.Distinct(dst)
		if c.Err() == nil {
			body(c, dst)
		}
		return nil
	})
}

// operand holds t, broadcast to dst, which it may be but must not overlap otherwise.
func operand[T Elem](c *core.Call, dst core.View, name string, t *Tensor[T]) core.View {
	return stretch(c, dst, core.In(c, name, t))
}

func stretch(c *core.Call, dst, v core.View) core.View {
	l, ok := v.Broadcast(dst.Dims()...)
	if !ok {
		c.Fail(errs.Shape("%s is %v, which does not broadcast to dst, %v", v.Name, v.Layout, dst.Layout))
	}
	v.Layout = l
	c.InPlace(dst, v)
	return v
}

// Fill sets every element of dst to v, rounded as by [Convert].
func Fill[T Elem](h *handle.Handle, dst *Tensor[T], v float64) error {
	return write(h, "dense.Fill", dst, func(c *core.Call, dst core.View) { pointwise.Fill(c, dst, v) })
}

// Copy sets dst = src, bit for bit.
func Copy[T Elem](h *handle.Handle, dst, src *Tensor[T]) error {
	return convert(h, "dense.Copy", dst, src)
}

// Convert sets dst = src, from one type to another. To a float it rounds once,
// to nearest even. To int32 it truncates and saturates, and NaN gives 0.
func Convert[To, From Elem](h *handle.Handle, dst *Tensor[To], src *Tensor[From]) error {
	return convert(h, "dense.Convert", dst, src)
}

func convert[To, From Elem](h *handle.Handle, name string, dst *Tensor[To], src *Tensor[From]) error {
	return write(h, name, dst, func(c *core.Call, dst core.View) { pointwise.Copy(c, dst, operand(c, dst, "src", src)) })
}

// Clone makes a row-major copy of src. The caller closes it.
func Clone[T Elem](h *handle.Handle, src *Tensor[T]) (*Tensor[T], error) {
	return create[T](h, "dense.Clone", src.Shape(), func(c *core.Call, dst core.View) {
		pointwise.Copy(c, dst, core.In(c, "src", src))
	})
}

// Add sets dst = a + b.
func Add[T Elem](h *handle.Handle, dst, a, b *Tensor[T]) error {
	return binary(h, "dense.Add", "+", dst, a, b)
}

// Sub sets dst = a − b.
func Sub[T Elem](h *handle.Handle, dst, a, b *Tensor[T]) error {
	return binary(h, "dense.Sub", "-", dst, a, b)
}

// Mul sets dst = a·b, element by element.
func Mul[T Elem](h *handle.Handle, dst, a, b *Tensor[T]) error {
	return binary(h, "dense.Mul", "*", dst, a, b)
}

// Div sets dst = a/b, element by element. [FloorDiv] divides int32.
func Div[T Float](h *handle.Handle, dst, a, b *Tensor[T]) error {
	return binary(h, "dense.Div", "/", dst, a, b)
}

// Minimum sets dst to the smaller of a and b, element by element. A NaN in either passes through.
func Minimum[T Elem](h *handle.Handle, dst, a, b *Tensor[T]) error {
	return binary(h, "dense.Minimum", "min", dst, a, b)
}

// Maximum is like [Minimum], but takes the larger.
func Maximum[T Elem](h *handle.Handle, dst, a, b *Tensor[T]) error {
	return binary(h, "dense.Maximum", "max", dst, a, b)
}

func binary[T Elem](h *handle.Handle, name, function string, dst, a, b *Tensor[T]) error {
	return write(h, name, dst, func(c *core.Call, dst core.View) {
		pointwise.Map(c, function, dst, operand(c, dst, "a", a), operand(c, dst, "b", b))
	})
}

// Scale sets dst = alpha·x. With alpha 0 it never reads x.
func Scale[T Float](h *handle.Handle, dst *Tensor[T], alpha float64, x *Tensor[T]) error {
	return write(h, "dense.Scale", dst, func(c *core.Call, dst core.View) {
		pointwise.Scale(c, dst, alpha, operand(c, dst, "x", x))
	})
}

// AddScaled sets dst = alpha·x + beta·y. It never reads an operand whose scalar is 0.
func AddScaled[T Float](h *handle.Handle, dst *Tensor[T], alpha float64, x *Tensor[T], beta float64, y *Tensor[T]) error {
	return write(h, "dense.AddScaled", dst, func(c *core.Call, dst core.View) {
		pointwise.AddScaled(c, dst, alpha, operand(c, dst, "x", x), beta, operand(c, dst, "y", y))
	})
}

// ReLU sets dst = max(x, 0). A NaN passes through.
func ReLU[T Float](h *handle.Handle, dst, x *Tensor[T]) error {
	return unary(h, "dense.ReLU", "relu", dst, x)
}

// Abs sets dst = |x|.
func Abs[T Elem](h *handle.Handle, dst, x *Tensor[T]) error {
	return unary(h, "dense.Abs", "abs", dst, x)
}

// Sqrt sets dst = √x, which is NaN below 0.
func Sqrt[T Float](h *handle.Handle, dst, x *Tensor[T]) error {
	return unary(h, "dense.Sqrt", "sqrt", dst, x)
}

// Exp sets dst = eˣ.
func Exp[T Float](h *handle.Handle, dst, x *Tensor[T]) error {
	return unary(h, "dense.Exp", "exp", dst, x)
}

// Log sets dst = ln x, which is −Inf at 0 and NaN below.
func Log[T Float](h *handle.Handle, dst, x *Tensor[T]) error {
	return unary(h, "dense.Log", "log", dst, x)
}

// Log1p sets dst = ln(1 + x), which is accurate near 0 too.
func Log1p[T Float](h *handle.Handle, dst, x *Tensor[T]) error {
	return unary(h, "dense.Log1p", "log1p", dst, x)
}

// Sin sets dst = sin x, for x in radians.
func Sin[T Float](h *handle.Handle, dst, x *Tensor[T]) error {
	return unary(h, "dense.Sin", "sin", dst, x)
}

// Cos sets dst = cos x, for x in radians.
func Cos[T Float](h *handle.Handle, dst, x *Tensor[T]) error {
	return unary(h, "dense.Cos", "cos", dst, x)
}

func unary[T Elem](h *handle.Handle, name, function string, dst, x *Tensor[T]) error {
	return write(h, name, dst, func(c *core.Call, dst core.View) { pointwise.Map(c, function, dst, operand(c, dst, "x", x)) })
}
