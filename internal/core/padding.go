package core

import (
	"sync/atomic"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/layout"
)

// Count is how many of the rows of a padded axis are true ones. Those come first.
type Count struct {
	// Array is one int32, which whoever made the Count owns.
	Array
	// Capacity must be at least 2, since an axis of length 1 broadcasts. [Array.Counts] refuses 1.
	Capacity int
	// First, if not nil, counts the first of these rows, as the targets of a sampled block are
	// the first of its sources. It has a smaller capacity, and a slice of that length has it.
	// One without an Array stands for rows that are all true.
	First *Count
}

// CapacityFor returns the least capacity for so many rows that is not 1.
func CapacityFor(rows int) int {
	if rows == 1 {
		return 2
	}
	return rows
}

// Same tells whether n and other are the same number in memory, of the same capacity.
func (n *Count) Same(other *Count) bool {
	return n == other || n != nil && other != nil && n.storage == other.storage && n.Offset == other.Offset && n.Capacity == other.Capacity
}

// Counts has the count of each axis that is padded. An axis may be several times as long as its
// capacity, if it was merged with the next. Each row then has so many of its indices.
type Counts [layout.MaxRank]*Count

// padding says where in memory the padding of an array lies, so that it holds for any view.
type padding struct {
	origin  int
	counts  Counts
	strides [layout.MaxRank]int // from one row to the next
	// lent tells that a user may write the array, and with that its padding.
	lent    bool
	written atomic.Bool
}

func (p *padding) noteWrite() {
	if p != nil && p.lent {
		p.written.Store(true)
	}
}

// Padded returns a with its first axis padded, unless n is nil. Its maker has left zeros in the
// padding, which are trusted until a call writes the result or a view of it.
func (a Array) Padded(n *Count) Array {
	if a = a.WithCounts(Counts{n}); n != nil {
		a.padding.lent = true
	}
	return a
}

// WithCounts is [Array.Padded] for any axes, or for none, and for an array whose writers keep the zeros.
func (a Array) WithCounts(counts Counts) Array {
	if a.padding = nil; counts == (Counts{}) {
		return a
	}
	a.padding = &padding{origin: a.Offset, counts: counts}
	for axis, n := range counts {
		if n != nil {
			a.padding.strides[axis] = a.Stride[axis] * (a.Shape[axis] / n.Capacity)
		}
	}
	return a
}

// IsPadded tells whether a is a view of an array that has a padded axis.
func (a *Array) IsPadded() bool { return a.padding != nil }

// Counts returns those of a's axes, and whether its padding is known to hold zeros. That of the first
// rows does not. It refuses a view in which no axis has the true rows first and the padding last.
func (a *Array) Counts() (counts Counts, zeros bool, err error) {
	if a.padding == nil {
		return counts, true, nil
	}
	zeros = !a.padding.written.Load()
	for i, whole := range a.padding.counts {
		if whole == nil {
			continue
		}
		if whole.Capacity == 1 {
			return Counts{}, false, errs.Shape("it is padded with a capacity of 1, and an axis of length 1 cannot be padded: give it room for 2")
		}
		axis, rows := rowAxis(a.Layout, a.Offset-a.padding.origin, a.padding.strides[i], whole.Capacity)
		n := whole
		for n != nil && n.Capacity != rows {
			n = n.First
		}
		if n != nil && n.storage == nil && n != whole {
			continue
		}
		if n == nil || counts[axis] != nil {
			return Counts{}, false, errs.Argument("the view, of %v, cuts or mixes a padded axis of %d rows", a.Layout, whole.Capacity)
		}
		counts[axis], zeros = n, zeros && n == whole
	}
	return counts, zeros, nil
}

// rowAxis returns the one axis of l that steps through rows a stride apart, from the first on,
// and how many of them it covers. That is 0 if there is no such axis, unless l lies within the first row.
func rowAxis(l layout.Layout, offset, stride, capacity int) (axis, rows int) {
	within, step := offset%(stride*capacity), 0
	for i, n := range l.Dims() {
		switch s := l.Stride[i]; {
		case n <= 1 || s%(stride*capacity) == 0:
		case (n-1)*s < stride:
			within += (n - 1) * s
		case step != 0 || stride%s != 0 || n*s%stride != 0:
			return 0, 0
		default:
			axis, rows, step = i, n*s/stride, s
		}
	}
	switch {
	case step == 0 && within < stride:
		return 0, 1
	case within >= step:
		return 0, 0
	}
	return axis, rows
}
