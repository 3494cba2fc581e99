package layout

import (
	"cmp"
	"slices"
)

// AxesByStride lists the axes of l, from the largest stride to the smallest.
func AxesByStride(l Layout) []int {
	axes := make([]int, l.Rank)
	for axis := range axes {
		axes[axis] = axis
	}
	slices.SortStableFunc(axes, func(a, b int) int { return cmp.Compare(l.Stride[b], l.Stride[a]) })
	return axes
}

// PackedLike returns a layout of the given shape without gaps, whose axes are in
// the same order in memory as those of like, which has as many.
func PackedLike(like Layout, shape ...int) Layout {
	out, stride := RowMajor(shape...), 1
	for _, axis := range slices.Backward(AxesByStride(like)) {
		out.Stride[axis] = stride
		stride *= max(shape[axis], 1)
	}
	return out
}

// Pick returns the layout of the given axes of l, in that order.
func Pick(l Layout, axes []int) Layout {
	out := Layout{Rank: len(axes), Offset: l.Offset}
	for i, axis := range axes {
		out.Shape[i], out.Stride[i] = l.Shape[axis], l.Stride[axis]
	}
	return out
}
