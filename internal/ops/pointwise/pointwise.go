// Package pointwise does element-wise work on views of any layout.
//
// Its functions trust their arguments: operands have the destination's shape,
// and are apart from it or the very same view. Once the call has failed they do
// nothing.
package pointwise

import (
	"slices"

	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
)

// Fill sets every element of dst to v.
func Fill(c *core.Call, dst core.View, v float64) {
	// Rounding to half precision by way of float32 would round twice.
	switch dst.Type {
	case num.Float16:
		v = num.Widen(half.NewFloat16(v))
	case num.BFloat16:
		v = num.Widen(half.NewBFloat16(v))
	}
	if c.Err() != nil || dst.Len() == 0 {
		return
	}
	views := []core.View{dst}
	Arrange(views)
	switch {
	case c.GPU() != nil:
		copyCUDA(c, views, v)
	case dst.Type.Compute() == num.Float64:
		c.Run(func() { fillCPU(views[0], v) })
	default:
		c.Run(func() { fillCPU(views[0], float32(v)) })
	}
}

// Copy sets dst = src. Between two types it rounds as num.Round does, and
// within one it keeps every bit.
func Copy(c *core.Call, dst, src core.View) {
	if c.Err() != nil || dst.Len() == 0 || dst.Same(src) {
		return
	}
	views := []core.View{dst, src}
	Arrange(views)
	dst, src = views[0], views[1]
	switch moves := dst.Type == src.Type; {
	case c.GPU() == nil && moves:
		moveCPU(c, dst, src)
	case c.GPU() == nil:
		convertCPU(c, dst, src)
	case moves && crossAxis(src) >= 0:
		transposeCUDA(c, dst, src)
	default:
		copyCUDA(c, views, 0)
	}
}

// Arrange gives the views the fewest axes, in the order of the first's memory.
func Arrange(views []core.View) {
	if n := views[0].Len(); n > 1 && !slices.ContainsFunc(views, func(v core.View) bool { return !v.Contiguous() || v.Len() != n }) {
		for i := range views { // As below, for the common case.
			views[i].Layout = layout.Layout{Rank: 1, Shape: [layout.MaxRank]int{n}, Stride: [layout.MaxRank]int{1}, Offset: views[i].Offset}
		}
		return
	}
	order := layout.AxesByStride(views[0].Layout)
	layouts := make([]layout.Layout, len(views))
	for i, v := range views {
		layouts[i] = layout.Pick(v.Layout, order)
	}
	layout.CoalesceAll(layouts)
	for i, l := range layouts {
		views[i].Layout = l
	}
}

// crossAxis returns the axis along which an arranged src is closest in memory,
// or −1 if that is the last, as it is for the destination.
func crossAxis(src core.View) int {
	best, closest := -1, src.Step(-1)
	for axis := range src.Rank - 1 {
		if stride := src.Stride[axis]; stride > 0 && stride < closest {
			best, closest = axis, stride
		}
	}
	return best
}

// tiling cuts a copy into rectangles of the last two axes.
type tiling struct {
	dst, src     layout.Layout
	rows, cols   int // of a tile
	down, across int // tiles in a matrix
}

// asMatrices makes stacks of matrices of arranged views. The rows of dst are
// close in memory, and so are either the rows or the columns of src.
func asMatrices(dst, src core.View) tiling {
	if dst.Rank == 1 {
		return tiling{dst: dst.Insert(0), src: src.Insert(0)}
	}
	if axis := crossAxis(src); axis >= 0 {
		return tiling{dst: dst.Swap(axis, -2), src: src.Swap(axis, -2)}
	}
	return tiling{dst: dst.Layout, src: src.Layout}
}

// cut sets the size of a tile, and returns the number of tiles.
func (t *tiling) cut(rows, cols int) int {
	t.rows, t.cols = rows, cols
	t.down, t.across = num.CeilDiv(t.dst.Size(-2), rows), num.CeilDiv(t.dst.Size(-1), cols)
	return t.dst.Leading(2).Len() * t.down * t.across
}
