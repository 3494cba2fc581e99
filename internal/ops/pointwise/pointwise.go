// Package pointwise does element-wise work on views of any layout.
//
// Its functions trust their arguments: operands have the destination's shape,
// and are apart from it or the very same view. Once the call has failed they do
// nothing.
//
// A new operation needs a constant of [Op], a case in cpu.go and one in map.cu.
// Without its case the CPU panics, and the kernel traps.
package pointwise

import (
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
)

// Op is a function of operands a, b and c, and of scalars alpha and beta.
type Op int32

// The operations.
//
//cuda:shared
const (
	opFill      Op = iota // alpha
	opCopy                // a
	opScale               // alpha·a
	opAddScaled           // alpha·a + beta·b
	ReLU                  // 0 where a ≤ 0, and a elsewhere
	Add                   // a + b
	Sub                   // a − b
	Mul                   // a·b
	Div                   // a/b
	ReLUGrad              // 0 where b ≤ 0, and a elsewhere
	Abs                   // |a|
	AbsGrad               // a where b > 0, −a where b < 0, and 0 elsewhere
	opClamp               // a, brought into [alpha, beta]
	opClampGrad           // 0 where b is outside [alpha, beta], and a elsewhere
	Less                  // 1 where a < b, and 0 elsewhere
	LessEqual             // likewise for a ≤ b
	Equal                 // likewise for a = b
	NotEqual              // likewise for a ≠ b
	ExpShifted            // 0 where a is −Inf, and exp(a − b) elsewhere; in a compute type
	DivOrZero             // 0 where b is 0, and a/b elsewhere; in a compute type
	Select                // b where a ≠ 0, and c elsewhere

	// The elementary functions of a are for floats only, and come last.
	Sqrt
	Exp
	Log
	Sin
	Cos
)

// maxViews counts the destination and the most operands that an Op has.
//
//cuda:shared
const maxViews = 4

type formula struct {
	op          Op
	alpha, beta float64
}

// Map sets dst = op(operands…), which have dst's type.
func Map(c *core.Call, op Op, dst core.View, operands ...core.View) {
	apply(c, formula{op: op}, append([]core.View{dst}, operands...)...)
}

// Fill sets every element of dst to v.
func Fill(c *core.Call, dst core.View, v float64) {
	// Rounding to half precision by way of float32 would round twice.
	switch dst.Type {
	case num.Float16:
		v = num.Widen(half.NewFloat16(v))
	case num.BFloat16:
		v = num.Widen(half.NewBFloat16(v))
	}
	apply(c, formula{op: opFill, alpha: v}, dst)
}

// Copy sets dst = src. Between two types it rounds as num.Round does, and
// within one it keeps every bit.
func Copy(c *core.Call, dst, src core.View) {
	if !dst.Same(src) {
		apply(c, formula{op: opCopy}, dst, src)
	}
}

// Scale sets dst = alpha·src, which has dst's type. With alpha 0 it never reads src.
func Scale(c *core.Call, dst core.View, alpha float64, src core.View) {
	switch alpha {
	case 0:
		Fill(c, dst, 0)
	case 1:
		Copy(c, dst, src)
	default:
		apply(c, formula{op: opScale, alpha: alpha}, dst, src)
	}
}

// AddScaled sets dst = alpha·x + beta·y, and never reads an operand whose
// scalar is 0.
func AddScaled(c *core.Call, dst core.View, alpha float64, x core.View, beta float64, y core.View) {
	switch {
	case beta == 0:
		Scale(c, dst, alpha, x)
	case alpha == 0:
		Scale(c, dst, beta, y)
	default:
		apply(c, formula{opAddScaled, alpha, beta}, dst, x, y)
	}
}

// Clamp sets dst = min(max(x, lo), hi).
func Clamp(c *core.Call, dst, x core.View, lo, hi float64) {
	apply(c, formula{opClamp, lo, hi}, dst, x)
}

// ClampGrad sets dx to 0 where [Clamp] changes x, and to dy elsewhere.
func ClampGrad(c *core.Call, dx, dy, x core.View, lo, hi float64) {
	apply(c, formula{opClampGrad, lo, hi}, dx, dy, x)
}

// apply evaluates f. The destination is the first of the views.
func apply(c *core.Call, f formula, views ...core.View) {
	if c.Err() != nil || views[0].Len() == 0 {
		return
	}
	arrange(views)
	moves := f.op == opCopy && views[0].Type == views[1].Type
	switch {
	case c.GPU() == nil && moves:
		moveCPU(c, views[0], views[1])
	case c.GPU() == nil:
		mapCPU(c, f, views)
	case moves && crossAxis(views[1]) >= 0:
		transposeCUDA(c, views[0], views[1])
	default:
		mapCUDA(c, f, views)
	}
}

// arrange gives the views the fewest axes, in the order of the first's memory.
func arrange(views []core.View) {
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
