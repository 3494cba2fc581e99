package gputest

import (
	"fmt"

	"github.com/edgewise-go/edgewise/internal/layout"
)

// Layout is a way to place a tensor in memory. Where a tensor has too few axes
// for one, it is contiguous.
type Layout int

const (
	// Contiguous is row-major, and aligned.
	Contiguous Layout = iota
	// Transposed has the last two axes exchanged: it is column-major.
	Transposed
	// Padded has gaps between its rows, each of which is aligned to 16 bytes.
	Padded
	// OddPitch has gaps that put its rows an odd number of elements apart.
	OddPitch
	// Misaligned is contiguous, and starts one element past an aligned address.
	Misaligned
	// Stepped has a gap after every element.
	Stepped
	// Permuted has the two axes before the last exchanged: [heads, rows, width]
	// is stored as [rows, heads, width].
	Permuted
)

var layoutNames = [...]string{"contiguous", "transposed", "padded", "odd-pitch", "misaligned", "stepped", "permuted"}

// Layouts lists every layout.
func Layouts() []Layout {
	list := make([]Layout, len(layoutNames))
	for i := range list {
		list[i] = Layout(i)
	}
	return list
}

// String returns the name of l, which suits a subtest.
func (l Layout) String() string {
	if l < 0 || int(l) >= len(layoutNames) {
		return fmt.Sprintf("Layout(%d)", int(l))
	}
	return layoutNames[l]
}

// guardBand is the number of elements on each side of a tensor.
const guardBand = 256

// place lays out a shape after a guard band.
func (l Layout) place(shape []int) layout.Layout {
	out := layout.RowMajor(shape...)
	last := out.Rank - 1
	exchange := func(a, b int) { out = layout.RowMajor(out.Swap(a, b).Dims()...).Swap(a, b) }
	pitch := func(elements int) {
		wide := out
		wide.Shape[last] = elements
		out.Stride = layout.RowMajor(wide.Dims()...).Stride
	}
	switch {
	case l == Transposed && out.Rank >= 2:
		exchange(-1, -2)
	case l == Permuted && out.Rank >= 3:
		exchange(-2, -3)
	case l == Padded && out.Rank >= 2:
		pitch(shape[last]/8*8 + 8)
	case l == OddPitch && out.Rank >= 2:
		pitch((shape[last] + 1) | 1)
	case l == Stepped && out.Rank >= 1:
		pitch(2 * shape[last])
		out.Stride[last] = 2
	case l == Misaligned:
		out.Offset = 1
	}
	out.Offset += guardBand
	return out
}

// positions lists where the elements of l are, in row-major order.
func positions(l layout.Layout) []int {
	list := []int{l.Offset}
	for axis, n := range l.Dims() {
		outer := list
		list = make([]int, 0, len(outer)*n)
		for _, start := range outer {
			for i := range n {
				list = append(list, start+i*l.Stride[axis])
			}
		}
	}
	return list
}

// index turns a row-major position into an index for each axis.
func index(shape []int, flat int) []int {
	out := make([]int, len(shape))
	for axis := len(shape) - 1; axis >= 0; axis-- {
		out[axis], flat = flat%shape[axis], flat/shape[axis]
	}
	return out
}
