// Package layout has the arithmetic of shapes and strides, and knows no device.
package layout

import (
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
)

// MaxRank is the most axes that a tensor has.
const MaxRank = 8

// maxElements keeps every size in bytes, and sums of a few, within an int.
const maxElements = math.MaxInt >> 6

// Layout places the elements of an N-d array: element (i₀, i₁, …) is at
// Offset + Σ iₖ·Stride[k]. No stride is negative. Its methods trust their
// arguments. Those that every call uses take a pointer, as a copy costs more than they do.
type Layout struct {
	Rank          int
	Shape, Stride [MaxRank]int
	Offset        int
}

// CheckShape refuses a shape that no tensor can have.
func CheckShape(shape []int) error {
	if len(shape) > MaxRank {
		return errs.Shape("%s has %d axes, and the limit is %d", FormatShape(shape), len(shape), MaxRank)
	}
	size := uint(1)
	for _, n := range shape {
		if n < 0 {
			return errs.Shape("%s has a negative size", FormatShape(shape))
		}
		var high uint
		if high, size = bits.Mul(size, uint(max(n, 1))); high != 0 || size > maxElements {
			return errs.OutOfMemory("%s has more than %d elements", FormatShape(shape), maxElements)
		}
	}
	return nil
}

// FormatShape writes a shape as error messages do: 64x16.
func FormatShape(shape []int) string {
	if len(shape) == 0 {
		return "a scalar"
	}
	sizes := make([]string, len(shape))
	for i, n := range shape {
		sizes[i] = strconv.Itoa(n)
	}
	return strings.Join(sizes, "x")
}

// RowMajor returns the contiguous layout of a shape.
func RowMajor(shape ...int) Layout {
	l := Layout{Rank: len(shape)}
	for axis, stride := l.Rank-1, 1; axis >= 0; axis-- {
		l.Shape[axis], l.Stride[axis] = shape[axis], stride
		stride *= max(shape[axis], 1)
	}
	return l
}

// String returns the shape, as error messages show it.
func (l Layout) String() string { return FormatShape(l.Dims()) }

// Dims returns a copy of the shape.
func (l Layout) Dims() []int { return l.Shape[:l.Rank] }

// Size returns the length of an axis, which counts from the end if negative.
func (l *Layout) Size(axis int) int { return l.Shape[l.axis(axis)] }

// Step returns the stride of an axis, which counts from the end if negative.
func (l *Layout) Step(axis int) int { return l.Stride[l.axis(axis)] }

func (l *Layout) axis(axis int) int {
	if axis < 0 {
		return axis + l.Rank
	}
	return axis
}

// Len returns the number of elements.
func (l Layout) Len() int {
	n := 1
	for axis := range l.Rank {
		n *= l.Shape[axis]
	}
	return n
}

// Span returns the distance from the first element to just past the last.
func (l Layout) Span() int {
	if l.Len() == 0 {
		return 0
	}
	span := 1
	for axis := range l.Rank {
		span += (l.Shape[axis] - 1) * l.Stride[axis]
	}
	return span
}

// Contiguous tells whether the elements are adjacent and in row-major order.
func (l *Layout) Contiguous() bool {
	for axis, want := l.Rank-1, 1; axis >= 0; axis-- {
		if l.Shape[axis] > 1 && l.Stride[axis] != want {
			return l.Len() == 0
		}
		want *= l.Shape[axis]
	}
	return true
}

// SameShape tells whether l and other have one shape.
func (l Layout) SameShape(other Layout) bool {
	return l.Rank == other.Rank && slices.Equal(l.Shape[:l.Rank], other.Shape[:l.Rank])
}

// Swap exchanges two axes.
func (l Layout) Swap(a, b int) Layout {
	a, b = l.axis(a), l.axis(b)
	l.Shape[a], l.Shape[b] = l.Shape[b], l.Shape[a]
	l.Stride[a], l.Stride[b] = l.Stride[b], l.Stride[a]
	return l
}

// Narrow keeps the indices from lo up to hi of an axis.
func (l Layout) Narrow(axis, lo, hi int) Layout {
	axis = l.axis(axis)
	l.Shape[axis] = hi - lo
	if l.Len() > 0 { // An empty layout must not point past its storage.
		l.Offset += lo * l.Stride[axis]
	}
	return l
}

// Drop removes an axis, keeping its index 0.
func (l Layout) Drop(axis int) Layout {
	axis = l.axis(axis)
	copy(l.Shape[axis:], l.Shape[axis+1:])
	copy(l.Stride[axis:], l.Stride[axis+1:])
	l.Rank--
	l.Shape[l.Rank], l.Stride[l.Rank] = 0, 0
	return l
}

// Insert adds an axis of length 1 before the given one, which may be Rank.
func (l Layout) Insert(axis int) Layout {
	copy(l.Shape[axis+1:], l.Shape[axis:])
	copy(l.Stride[axis+1:], l.Stride[axis:])
	l.Shape[axis], l.Stride[axis] = 1, 0
	l.Rank++
	return l
}

// Broadcast stretches l to a shape by NumPy's rule, if that rule allows it.
func (l Layout) Broadcast(shape ...int) (Layout, bool) {
	added := len(shape) - l.Rank
	if added < 0 {
		return l, false
	}
	out := Layout{Rank: len(shape), Offset: l.Offset}
	copy(out.Shape[:], shape)
	for axis := range l.Rank {
		switch l.Shape[axis] {
		case shape[added+axis]:
			out.Stride[added+axis] = l.Stride[axis]
		case 1:
		default:
			return l, false
		}
	}
	return out, true
}

// Broadcasts tells whether [Layout.Broadcast] would succeed, for a shape of any rank.
func (l Layout) Broadcasts(shape []int) bool {
	if len(shape) > MaxRank {
		return false
	}
	_, ok := l.Broadcast(shape...)
	return ok
}

// Common returns the shape that all the given ones broadcast to, if there is one.
func Common(shapes ...[]int) []int {
	var out []int
	for _, shape := range shapes {
		if extra := len(shape) - len(out); extra > 0 {
			out = slices.Concat(shape[:extra], out)
		}
		tail := out[len(out)-len(shape):]
		for axis, n := range shape {
			if tail[axis] == 1 {
				tail[axis] = n
			}
		}
	}
	return out
}

// Reshape gives the same elements, in row-major order, another shape of the
// same Len, if strides can express that.
func (l Layout) Reshape(shape ...int) (Layout, bool) {
	out := RowMajor(shape...)
	out.Offset = l.Offset
	if l.Contiguous() {
		return out, true
	}
	// From the innermost, each new axis takes its share of a run of old ones.
	runs := Coalesce(l)
	run, taken := runs.Rank-1, 1
	for axis := out.Rank - 1; axis >= 0; axis-- {
		if shape[axis] == 1 {
			continue
		}
		out.Stride[axis] = runs.Stride[run] * taken
		taken *= shape[axis]
		if runs.Shape[run]%taken != 0 {
			return l, false
		}
		if taken == runs.Shape[run] {
			run, taken = run-1, 1
		}
	}
	return out, true
}

// Coalesce returns l with as few axes as keep its order, and at least one.
func Coalesce(l Layout) Layout {
	all := [1]Layout{l}
	CoalesceAll(all[:])
	return all[0]
}

// CoalesceAll drops the axes of length 1 from layouts of one shape, and merges
// the neighbouring axes that all of them step through evenly. One axis stays.
func CoalesceAll(layouts []Layout) {
	first := &layouts[0]
	drop := func(axis int) {
		for i := range layouts {
			layouts[i] = layouts[i].Drop(axis)
		}
	}
	for axis := first.Rank - 1; axis >= 0; axis-- {
		uneven := func(l Layout) bool { return l.Stride[axis] != l.Stride[axis+1]*l.Shape[axis+1] }
		if first.Shape[axis] == 1 {
			drop(axis)
		} else if axis+1 < first.Rank && !slices.ContainsFunc(layouts, uneven) {
			for i := range layouts {
				layouts[i].Shape[axis+1] *= layouts[i].Shape[axis]
			}
			drop(axis)
		}
	}
	if first.Rank == 0 {
		for i := range layouts {
			layouts[i] = layouts[i].Insert(0)
		}
	}
}

// Leading keeps all but the last inner axes: the batch of a stack of matrices.
func (l Layout) Leading(inner int) Layout {
	for range inner {
		l.Rank--
		l.Shape[l.Rank], l.Stride[l.Rank] = 0, 0
	}
	return l
}

// Distinct keeps one item along each axis that l is broadcast along, but for the last inner axes.
func (l Layout) Distinct(inner int) Layout {
	for axis := range l.Rank - inner {
		if l.Stride[axis] == 0 {
			l.Shape[axis] = min(l.Shape[axis], 1)
		}
	}
	return l
}

// ItemSteps puts the items of the leading axes on one axis: each lies a multiple of step
// elements from the first, and under count steps from it. The step is the longest that does.
func (l Layout) ItemSteps(inner int) (step, count int) {
	items := l.Leading(inner)
	for axis, n := range items.Dims() {
		if n > 1 {
			step = gcd(step, items.Stride[axis])
		}
	}
	step = max(step, 1)
	return step, (items.Span()-1)/step + 1
}

// Item returns the last inner axes of the given item of the leading ones,
// counted in row-major order.
func (l Layout) Item(inner, item int) Layout {
	leading := l.Rank - inner
	if leading <= 0 {
		return l
	}
	out := Layout{Rank: inner, Offset: l.Offset}
	copy(out.Shape[:], l.Shape[leading:l.Rank])
	copy(out.Stride[:], l.Stride[leading:l.Rank])
	if out.Len() == 0 { // An empty layout must not point past its storage.
		return out
	}
	for axis := leading - 1; axis >= 0; axis-- {
		out.Offset += item % l.Shape[axis] * l.Stride[axis]
		item /= l.Shape[axis]
	}
	return out
}
