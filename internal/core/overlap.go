package core

import (
	"cmp"
	"slices"
)

// Overlaps tells whether v and other share an element. Interleaved views, such
// as two ranges of columns of one matrix, do not.
func (v View) Overlaps(other View) bool {
	if v.block == nil || other.block == nil || v.block.space() != other.block.space() {
		return false
	}
	lo, hi := v.extent()
	otherLo, otherHi := other.extent()
	if max(lo, otherLo) >= min(hi, otherHi) {
		return false
	}
	// Counting other's indices from its far end makes every term positive.
	var sum indexSum
	unit := min(v.Type.Size(), other.Type.Size())
	for _, l := range []*View{&v, &other} {
		units := l.Type.Size() / unit
		sum.add(1, units-1)
		for axis := range l.Rank {
			sum.add(l.Stride[axis]*units, l.Shape[axis]-1)
		}
	}
	return sum.reaches((otherHi-lo)/unit - 1)
}

// space is the same for blocks whose addresses can be compared. On a GPU that is
// all of them, as a borrowed block may lie over any other.
func (b *block) space() *block {
	if b == nil || b.ptr != 0 {
		return nil
	}
	return b
}

// extent returns the address of v's first byte, and of that after its last.
func (v *View) extent() (lo, hi int) {
	size := v.Type.Size()
	lo = int(v.block.ptr) + v.Offset*size
	hi = lo + size
	for axis := range v.Rank { // This is Span, without copies of the layout: every operand takes it.
		if v.Shape[axis] == 0 {
			return lo, lo
		}
		hi += (v.Shape[axis] - 1) * v.Stride[axis] * size
	}
	return lo, hi
}

// Same tells whether v and other are the same elements in the same places.
func (v View) Same(other View) bool {
	if v.block.space() != other.block.space() || v.Ptr() != other.Ptr() || v.Type != other.Type || !v.SameShape(other.Layout) {
		return false
	}
	for axis := range v.Rank {
		if v.Shape[axis] > 1 && v.Stride[axis] != other.Stride[axis] {
			return false
		}
	}
	return true
}

// overlapsItself tells whether two indices name one element.
func (l Layout) overlapsItself() bool {
	if l.Contiguous() {
		return false
	}
	// Two such indices first differ at some axis, by 1 or more, and then by
	// anything between −(n−1) and n−1.
	for first := range l.Rank {
		if l.Shape[first] == 1 {
			continue
		}
		var sum indexSum
		sum.add(l.Stride[first], l.Shape[first]-2)
		target := -l.Stride[first]
		for axis := first + 1; axis < l.Rank; axis++ {
			sum.add(l.Stride[axis], 2*(l.Shape[axis]-1))
			target += l.Stride[axis] * (l.Shape[axis] - 1)
		}
		if sum.reaches(target) {
			return true
		}
	}
	return false
}

// indexSum is the set of the sums Σ stride·i, with each i from 0 to its most.
type indexSum struct {
	terms []indexTerm
	tries int
}

type indexTerm struct{ stride, most int }

func (s *indexSum) add(stride, most int) {
	if stride == 0 || most == 0 {
		return
	}
	if i := slices.IndexFunc(s.terms, func(t indexTerm) bool { return t.stride == stride }); i >= 0 {
		s.terms[i].most += most
		return
	}
	s.terms = append(s.terms, indexTerm{stride, most})
}

// reaches tells whether target is in the set. The problem is hard in general,
// so for strides too tangled to settle quickly it gives the safe answer, yes.
func (s *indexSum) reaches(target int) bool {
	slices.SortFunc(s.terms, func(a, b indexTerm) int { return cmp.Compare(b.stride, a.stride) })
	return s.search(s.terms, target)
}

func (s *indexSum) search(terms []indexTerm, target int) bool {
	const patience = 1 << 20
	if len(terms) == 0 || target < 0 {
		return target == 0
	}
	first, rest, divisor := terms[0], 0, terms[0].stride
	for _, t := range terms[1:] {
		rest += t.stride * t.most
		divisor = gcd(divisor, t.stride)
	}
	if target%divisor != 0 {
		return false
	}
	for i := min(first.most, target/first.stride); i >= 0 && target-i*first.stride <= rest; i-- {
		if s.tries++; s.tries > patience || s.search(terms[1:], target-i*first.stride) {
			return true
		}
	}
	return false
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
