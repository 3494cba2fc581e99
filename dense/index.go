package dense

import (
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/ops/indexing"
)

// Gather picks from x along an axis. For a matrix and axis 0,
//
//	dst[k, j] = x[index[k], j]       if index is a vector, which picks whole rows
//	dst[k, j] = x[index[k, j], j]    if it is a matrix, which picks elements
//
// In general index is a vector that lies along the axis, or has as many axes as
// dst, and it broadcasts to dst. x has as many axes as dst too, and broadcasts to
// it along the others. dst overlaps neither.
//
// An index that is negative or too large gives zeros, and is an error of the call that
// reads dst, or anything computed from it: see package [handle].
func Gather[T Elem](h *handle.Handle, dst, x *Tensor[T], axis int, index *Tensor[int32]) error {
	return write(h, "dense.Gather", dst, func(c *core.Call, dst core.View) {
		x, index, axis := core.In(c, "x", x), core.In(c, "index", index), axisOf(c, dst, axis)
		c.Distinct(dst, x, index)
		shape := dst.Dims()
		if c.Err() != nil {
			return
		}
		shape[axis] = x.Shape[axis]
		table, ok := x.Broadcast(shape...)
		if !ok || x.Rank != dst.Rank {
			c.Fail(errs.Shape("x is %v and dst is %v, which may differ only along axis %d", x.Layout, dst.Layout, axis))
		}
		indexing.Gather(c, dst, x.With(table), spread(c, index, dst.Dims(), axis), axis)
	})
}

// Scatter is the reverse of [Gather]. For a matrix and axis 0,
//
//	dst[index[k], j] = src[k, j]       if index is a vector
//	dst[index[k, j], j] = src[k, j]    if it is a matrix
//
// and the rest of dst stays as it is. Where an index repeats, the highest k wins.
//
// Both index, which is as for Gather, and src broadcast to the shape of dst with
// the length of index along the axis. dst overlaps neither. index has fewer than
// 2³¹ elements. One that is negative or too large writes nothing, and is
// reported as for Gather.
func Scatter[T Elem](h *handle.Handle, dst *Tensor[T], axis int, index *Tensor[int32], src *Tensor[T]) error {
	return scatter(h, "dense.Scatter", indexing.Scatter, dst, axis, index, src)
}

// ScatterAdd is like [Scatter], but adds to dst, and every repeat of an index
// counts. Each element of dst is rounded once. The same
// arguments always give the same bits.
func ScatterAdd[T Elem](h *handle.Handle, dst *Tensor[T], axis int, index *Tensor[int32], src *Tensor[T]) error {
	return scatter(h, "dense.ScatterAdd", indexing.ScatterAdd, dst, axis, index, src)
}

func scatter[T Elem](h *handle.Handle, name string, run func(c *core.Call, table, items, index core.View, axis int),
	dst *Tensor[T], axis int, index *Tensor[int32], src *Tensor[T]) error {
	return write(h, name, dst, func(c *core.Call, dst core.View) {
		index, src, axis := core.In(c, "index", index), core.In(c, "src", src), axisOf(c, dst, axis)
		c.Distinct(dst, index, src)
		c.Updates(dst)
		shape := dst.Dims()
		if c.Err() != nil {
			return
		}
		if shape[axis] = index.Shape[axis]; index.Rank == 1 {
			shape[axis] = index.Len()
		}
		c.Fail(layout.CheckShape(shape))
		index = spread(c, index, shape, axis)
		run(c, dst, stretched(c, src, shape), index, axis)
	})
}

func spread(c *core.Call, index core.View, shape []int, axis int) core.View {
	out, ok := indexing.Spread(index, shape, axis)
	if !ok {
		c.Fail(errs.Shape("index is %v, which does not fit %s along axis %d", index.Layout, layout.FormatShape(shape), axis))
	}
	return out
}

// stretched returns v broadcast to a shape. If it cannot be, c fails.
func stretched(c *core.Call, v core.View, shape []int) core.View {
	l, ok := v.Broadcast(shape...)
	if !ok {
		c.Fail(errs.Shape("%s is %v, which does not broadcast to %s", v.Name, v.Layout, layout.FormatShape(shape)))
	}
	return v.With(l)
}
