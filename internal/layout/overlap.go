package layout

import (
	"cmp"
	"slices"
)

// Overlap tells whether a and b, with elements of the given sizes, share a byte. From the
// start of a's first element to the end of b's last there are distance bytes.
func Overlap(a, b Layout, aSize, bSize, distance int) bool {
	// Counting b's indices from its far end makes every term positive.
	var sum indexSum
	unit := min(aSize, bSize)
	sum.addLayout(&a, aSize/unit)
	sum.addLayout(&b, bSize/unit)
	return sum.reaches(distance/unit - 1)
}

// OverlapsItself tells whether two indices name one element.
func (l *Layout) OverlapsItself() bool {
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

// addLayout adds the places of l's elements, each of which is so many units long.
func (s *indexSum) addLayout(l *Layout, units int) {
	s.add(1, units-1)
	for axis := range l.Rank {
		s.add(l.Stride[axis]*units, l.Shape[axis]-1)
	}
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
