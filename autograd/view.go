package autograd

import (
	"math"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/indexing"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

// view returns a variable for v, a view of x's value, with its rule, if it has one.
func (x *Var[T]) view(name string, v *dense.Tensor[T], rule func(dy share)) *Var[T] {
	n := x.node()
	if n == nil || !n.tape.accepts(name, x) || !n.tape.check(name, v.Err()) {
		return nil
	}
	y := n.tape.newNode(name, n.value.as(core.Unwrap(v)))
	if rule != nil {
		y.derive(n, rule)
	}
	return varOf[T](y.checked())
}

// Detach returns x as a constant, through which no gradient passes. It copies nothing.
func (x *Var[T]) Detach() *Var[T] { return x.view("Var.Detach", x.Value(), nil) }

// T exchanges the last two axes. Like the other views it copies nothing, and
// means what the method of [dense.Tensor] does.
func (x *Var[T]) T() *Var[T] {
	return x.view("Var.T", x.Value().T(), func(dy share) {
		x.n.take(dy.as(dy.Borrow(dy.Swap(-1, -2))))
	})
}

// Permute reorders the axes: axis i of the view is axes[i] of x.
func (x *Var[T]) Permute(axes ...int) *Var[T] {
	v, back := x.Value().Permute(axes...), make([]int, len(axes))
	if v.Err() == nil {
		for i, axis := range axes {
			back[(axis+len(axes))%len(axes)] = i
		}
	}
	return x.view("Var.Permute", v, func(dy share) {
		x.n.take(dy.as(core.Unwrap(tensor[T](dy.Array).Permute(back...))))
	})
}

// Reshape gives the elements, in row-major order, another shape, of which one
// size may be −1. Where strides cannot express that, it copies.
func (x *Var[T]) Reshape(shape ...int) *Var[T] {
	const name = "Var.Reshape"
	v := x.Value().Reshape(shape...)
	if n := x.node(); n != nil && v.Err() != nil && !n.value.Contiguous() {
		packed := Convert[T](n.tape, x)
		defer packed.Close()
		return packed.Reshape(shape...)
	}
	return x.view(name, v, func(dy share) {
		if _, ok := dy.Reshape(x.Shape()...); !ok {
			packed := x.n.tape.alloc(backward, dy.Type, dy.Dims())
			defer packed.release()
			x.n.tape.copy(packed.Array, dy.Array)
			dy = packed
		}
		if x.n.tape.err == nil {
			l, _ := dy.Reshape(x.Shape()...)
			x.n.take(dy.as(dy.Borrow(l)))
		}
	})
}

// Broadcast repeats x to fill a shape, by NumPy's rule.
func (x *Var[T]) Broadcast(shape ...int) *Var[T] {
	return x.view("Var.Broadcast", x.Value().Broadcast(shape...), x.node().pass)
}

// Slice keeps the indices of an axis from lo up to, but not including, hi.
func (x *Var[T]) Slice(axis, lo, hi int) *Var[T] {
	return x.part("Var.Slice", func(v *dense.Tensor[T]) *dense.Tensor[T] { return v.Slice(axis, lo, hi) })
}

// Index keeps index i of an axis, and drops the axis.
func (x *Var[T]) Index(axis, i int) *Var[T] {
	return x.part("Var.Index", func(v *dense.Tensor[T]) *dense.Tensor[T] { return v.Index(axis, i) })
}

// Step keeps the indices 0, step, 2·step, … of an axis.
func (x *Var[T]) Step(axis, step int) *Var[T] {
	return x.part("Var.Step", func(v *dense.Tensor[T]) *dense.Tensor[T] { return v.Step(axis, step) })
}

// Diagonal keeps the elements (i, i) of each matrix, in place of the last two axes.
func (x *Var[T]) Diagonal() *Var[T] { return x.part("Var.Diagonal", (*dense.Tensor[T]).Diagonal) }

// Strided views a contiguous x with any strides that are not negative. The
// gradient needs both x and the view to have fewer than 2³¹ elements.
func (x *Var[T]) Strided(offset int, shape, strides []int) *Var[T] {
	v := x.Value().Strided(offset, shape, strides)
	return x.view("Var.Strided", v, func(dy share) {
		l := core.Unwrap(v).Layout
		l.Offset = offset
		x.n.receive(x.Shape(), func(dx core.Array) {
			x.n.tape.do(backward, func(c *core.Call) { sumStrided(c, c.In("dx", dx), c.In("dy", dy.Array), l) })
		})
	})
}

// sumStrided sets each element of dx to the sum of those of dy that l, a layout
// within the row-major dx, places on it.
func sumStrided(c *core.Call, dx, dy core.View, l layout.Layout) {
	if dx.Len() > math.MaxInt32 {
		c.Fail(errs.Shape("Var.Strided has no gradient for %v, with more than %d elements", dx.Layout, math.MaxInt32))
	}
	sums, numbers := c.Scratch(dx.Type, dx.Len()), c.Scratch(num.Int32, dx.Len())
	if c.Err() != nil {
		return
	}
	core.Upload(c, numbers, ids.Range(0, dx.Len()))
	flat := func(v core.View) core.View {
		v = pointwise.Packed(c, v)
		return v.With(layout.Coalesce(v.Layout))
	}
	c.Clear(sums)
	if dy.Len() > 0 {
		indexing.ScatterAdd(c, sums, flat(dy), flat(numbers.With(l)), 0)
	}
	pointwise.Copy(c, dx, sums.With(layout.RowMajor(dx.Dims()...)))
}

// part returns the view of some of x's elements that pick makes.
func (x *Var[T]) part(name string, pick func(*dense.Tensor[T]) *dense.Tensor[T]) *Var[T] {
	return x.view(name, pick(x.Value()), func(dy share) {
		x.n.accumulate(x.Shape(), func(dx core.Array, beta float64) {
			if beta == 0 {
				x.n.tape.fill(dx, 0)
			}
			picked := core.Unwrap(pick(tensor[T](dx)))
			x.n.tape.add(picked, picked, dy.Array)
		})
	})
}
