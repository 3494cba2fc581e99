package dense

import (
	"slices"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
)

// view returns t's memory under the layout that change makes, or else a tensor
// that carries the error.
func (t *Tensor[T]) view(name string, change func(l layout.Layout) (layout.Layout, error)) *Tensor[T] {
	a := core.Unwrap(t)
	if a.Err != nil {
		return wrap[T](a)
	}
	l, err := change(a.Layout)
	if err != nil {
		return wrap[T](core.Array{Err: errs.In("Tensor."+name, err)})
	}
	return wrap[T](a.Borrow(l))
}

// findAxis checks an axis and counts it from the start.
func findAxis(l layout.Layout, axis int) (int, error) {
	if axis < -l.Rank || axis >= l.Rank {
		return 0, errs.Shape("%v has no axis %d", l, axis)
	}
	return (axis + l.Rank) % l.Rank, nil
}

// T exchanges the last two axes: it transposes each matrix of a batch.
func (t *Tensor[T]) T() *Tensor[T] {
	return t.view("T", func(l layout.Layout) (layout.Layout, error) {
		if l.Rank < 2 {
			return l, errs.Shape("%v has fewer than two axes", l)
		}
		return l.Swap(-1, -2), nil
	})
}

// Permute reorders the axes: axis i of the view is axes[i] of t.
func (t *Tensor[T]) Permute(axes ...int) *Tensor[T] {
	return t.view("Permute", func(l layout.Layout) (layout.Layout, error) {
		bad := errs.Shape("%v is not an order of the axes of %v", axes, l)
		if len(axes) != l.Rank {
			return l, bad
		}
		out := l
		var taken [layout.MaxRank]bool
		for i, axis := range axes {
			axis, err := findAxis(l, axis)
			if err != nil || taken[axis] {
				return l, bad
			}
			taken[axis], out.Shape[i], out.Stride[i] = true, l.Shape[axis], l.Stride[axis]
		}
		return out, nil
	})
}

// Slice keeps the indices of an axis from lo up to, but not including, hi.
func (t *Tensor[T]) Slice(axis, lo, hi int) *Tensor[T] {
	return t.view("Slice", func(l layout.Layout) (layout.Layout, error) {
		axis, err := findAxis(l, axis)
		if err != nil {
			return l, err
		}
		if lo < 0 || lo > hi || hi > l.Shape[axis] {
			return l, errs.Shape("axis %d of %v has no range %d:%d", axis, l, lo, hi)
		}
		return l.Narrow(axis, lo, hi), nil
	})
}

// Index keeps index i of an axis, and drops the axis.
func (t *Tensor[T]) Index(axis, i int) *Tensor[T] {
	return t.view("Index", func(l layout.Layout) (layout.Layout, error) {
		axis, err := findAxis(l, axis)
		if err != nil {
			return l, err
		}
		if i < 0 || i >= l.Shape[axis] {
			return l, errs.Shape("axis %d of %v has no index %d", axis, l, i)
		}
		return l.Narrow(axis, i, i+1).Drop(axis), nil
	})
}

// Diagonal keeps the elements (i, i) of each matrix, in place of the last two
// axes. The matrices need not be square.
func (t *Tensor[T]) Diagonal() *Tensor[T] {
	return t.view("Diagonal", func(l layout.Layout) (layout.Layout, error) {
		if l.Rank < 2 {
			return l, errs.Shape("%v has fewer than two axes", l)
		}
		return diagonal(l), nil
	})
}

func diagonal(l layout.Layout) layout.Layout {
	out := l.Drop(-1)
	out.Shape[out.Rank-1], out.Stride[out.Rank-1] = min(l.Size(-2), l.Size(-1)), l.Step(-2)+l.Step(-1)
	return out
}

// Step keeps the indices 0, step, 2·step, … of an axis.
func (t *Tensor[T]) Step(axis, step int) *Tensor[T] {
	return t.view("Step", func(l layout.Layout) (layout.Layout, error) {
		axis, err := findAxis(l, axis)
		if err != nil {
			return l, err
		}
		if step < 1 {
			return l, errs.Argument("the step is %d", step)
		}
		step := min(step, max(l.Shape[axis], 1))
		l.Shape[axis] = num.CeilDiv(l.Shape[axis], step)
		l.Stride[axis] *= step
		return l, nil
	})
}

// Reshape gives the elements, in row-major order, another shape. One size may
// be −1, and is then worked out. It never copies, so it cannot merge axes that
// are not evenly spaced, such as those of a transpose.
func (t *Tensor[T]) Reshape(shape ...int) *Tensor[T] {
	return t.view("Reshape", func(l layout.Layout) (layout.Layout, error) {
		sizes, open := slices.Clone(shape), slices.Index(shape, -1)
		if open >= 0 {
			sizes[open] = 1
		}
		if err := layout.CheckShape(sizes); err != nil {
			return l, err
		}
		if known := layout.RowMajor(sizes...).Len(); open >= 0 && known > 0 {
			sizes[open] = l.Len() / known
		}
		if layout.RowMajor(sizes...).Len() != l.Len() {
			return l, errs.Shape("%v cannot become %s", l, layout.FormatShape(shape))
		}
		out, ok := l.Reshape(sizes...)
		if !ok {
			return l, errs.Shape("%v with strides %v cannot become %s without a copy", l, l.Stride[:l.Rank], layout.FormatShape(shape))
		}
		return out, nil
	})
}

// Broadcast repeats t to fill a shape, by NumPy's rule. The view can be read,
// but is no destination.
func (t *Tensor[T]) Broadcast(shape ...int) *Tensor[T] {
	return t.view("Broadcast", func(l layout.Layout) (layout.Layout, error) {
		if err := layout.CheckShape(shape); err != nil {
			return l, err
		}
		out, ok := l.Broadcast(shape...)
		if !ok {
			return l, errs.Shape("%v does not broadcast to %s", l, layout.FormatShape(shape))
		}
		return out, nil
	})
}

// Strided views a contiguous t with any strides that are not negative: element
// (i₀, i₁, …) of the view is element offset + Σ iₖ·strides[k] of t.
func (t *Tensor[T]) Strided(offset int, shape, strides []int) *Tensor[T] {
	return t.view("Strided", func(l layout.Layout) (layout.Layout, error) {
		if err := layout.CheckShape(shape); err != nil {
			return l, err
		}
		if !l.Contiguous() {
			return l, errs.Argument("%v with strides %v is not contiguous", l, l.Stride[:l.Rank])
		}
		bad := errs.Shape("%s with offset %d and strides %v is not within %d elements", layout.FormatShape(shape), offset, strides, l.Len())
		if len(strides) != len(shape) || offset < 0 || offset > l.Len() || slices.ContainsFunc(strides, func(s int) bool { return s < 0 }) {
			return l, bad
		}
		out := layout.RowMajor(shape...)
		out.Offset = l.Offset + offset
		if out.Len() == 0 {
			return out, nil
		}
		for axis, n := range shape {
			if n > 1 {
				if out.Stride[axis] = strides[axis]; strides[axis] > l.Len()/(n-1) { // Span could overflow.
					return l, bad
				}
			}
		}
		if offset+out.Span() > l.Len() {
			return l, bad
		}
		return out, nil
	})
}
