package dense

import (
	"fmt"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/layout"
)

// As in NumPy, a tensor of more than printAll elements shows only the first and the last
// printEdge indices of each axis.
const printAll, printEdge = 1000, 3

// String gives t's type, shape and device and, on the CPU, its elements:
//
//	float32[2 3] on CPU
//	[[  1   2   3]
//	 [  4   5 6.5]]
//
// It waits for nothing, so it leaves out the elements on a GPU, and those of a tensor that
// the open capture made. [Tensor.ToSlice] reads them. It is safe on nil and after Close.
func (t *Tensor[T]) String() string {
	a := core.Unwrap(t)
	if a.Err != nil {
		return fmt.Sprintf("invalid tensor (%v)", a.Err)
	}
	var elements string
	place := a.Peek(func(v core.View) {
		if v.Len() > 0 {
			elements = "\n" + formatElements(v.Layout, core.Slice[T](v))
		}
	})
	return fmt.Sprintf("%T%v %s%s", *new(T), a.Dims(), place, elements)
}

// formatElements nests the elements in brackets, and pads them to one width.
func formatElements[T Elem](l layout.Layout, data []T) string {
	var pieces []string // what stands before each element
	var elements []string
	var pending string
	var walk func(axis, offset int)
	walk = func(axis, offset int) {
		if axis == l.Rank {
			pieces, elements, pending = append(pieces, pending), append(elements, fmt.Sprint(data[offset])), ""
			return
		}
		gap := " "
		if inner := l.Rank - 1 - axis; inner > 0 {
			gap = strings.Repeat("\n", inner) + strings.Repeat(" ", axis+1)
		}
		pending += "["
		for i, n := 0, l.Shape[axis]; i < n; i++ {
			if i > 0 {
				pending += gap
			}
			if i == printEdge && n > 2*printEdge && l.Len() > printAll {
				pending, i = pending+"..."+gap, n-printEdge
			}
			walk(axis+1, offset+i*l.Stride[axis])
		}
		pending += "]"
	}
	walk(0, 0)
	width := len(slices.MaxFunc(elements, func(a, b string) int { return len(a) - len(b) }))
	var out strings.Builder
	for i, element := range elements {
		fmt.Fprintf(&out, "%s%*s", pieces[i], width, element)
	}
	return out.String() + pending
}
