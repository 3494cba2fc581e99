package tiling

import (
	"cmp"
	"slices"
)

// Set is a set of entries that can be found tile by tile.
type Set interface {
	// spans appends, in order and without overlap, the parts of within that can
	// have entries in a band. They are full only if within is.
	spans(dst []span, band int, within span) []span
	// keep clears the bits of s that the set lacks in a tile, which may be any.
	keep(s *Shape, band, col int)
	cost() cost
}

// cost orders the parts of a union or an intersection. Each works only on what
// those before it have left open.
type cost int

const (
	fewSpans cost = iota
	manySpans
	eachEntry
)

// span is the tiles from lo up to hi of a band. If full, they lack no entry.
type span struct {
	lo, hi int
	full   bool
}

// add appends the part of s, if any, that is the tiles from lo up to hi.
func (s span) add(dst []span, lo, hi int, full bool) []span {
	if lo, hi = max(lo, s.lo), min(hi, s.hi); lo < hi {
		dst = append(dst, span{lo, hi, full && s.full})
	}
	return dst
}

// addColumns appends the parts of s that touch the columns from lo up to hi, of
// which every row of the band has those from fullLo up to fullHi.
func (s span) addColumns(dst []span, lo, hi, fullLo, fullHi int) []span {
	if lo = max(lo, 0); lo >= hi {
		return dst
	}
	lo, hi, fullLo, fullHi = lo/Side, covering(hi), covering(max(fullLo, 0)), fullHi/Side
	if fullLo >= fullHi {
		return s.add(dst, lo, hi, false)
	}
	return s.add(s.add(s.add(dst, lo, fullLo, false), fullLo, fullHi, true), fullHi, hi, false)
}

// merge replaces spans[from:], which are parts of within in any order, by their union.
func merge(spans []span, from int, within span) []span {
	end := len(spans)
	slices.SortFunc(spans[from:], func(a, b span) int { return cmp.Compare(a.lo, b.lo) })
	// The tiles before done are appended, and those from there to partial are waiting.
	var done, partial int
	for _, s := range spans[from:end] {
		if s.full || s.lo > partial {
			spans = within.add(spans, done, min(partial, s.lo), false)
			done = max(done, s.lo)
		}
		if s.full {
			spans = within.add(spans, done, s.hi, true)
			done = max(done, s.hi)
		}
		partial = max(partial, s.hi)
	}
	return slices.Delete(within.add(spans, done, partial, false), from, end)
}

// parts are sets in the order of their cost.
type parts []Set

func byCost(sets []Set) parts {
	return slices.SortedStableFunc(slices.Values(sets), func(a, b Set) int { return cmp.Compare(a.cost(), b.cost()) })
}

func (p parts) cost() cost {
	if len(p) == 0 {
		return fewSpans
	}
	return p[len(p)-1].cost()
}

type union struct {
	parts
	open, part Shape // scratch for keep, which would otherwise be allocated at each tile
}

// Union returns the entries that any of the sets has.
func Union(sets ...Set) Set { return &union{parts: byCost(sets)} }

func (u *union) spans(dst []span, band int, within span) []span {
	from := len(dst)
	for _, set := range u.parts {
		dst = set.spans(dst, band, within)
	}
	return merge(dst, from, within)
}

func (u *union) keep(s *Shape, band, col int) {
	u.open = *s
	for _, set := range u.parts {
		u.part = u.open
		set.keep(&u.part, band, col)
		for i := range u.open {
			u.open[i] &^= u.part[i]
		}
	}
	for i := range s {
		s[i] &^= u.open[i]
	}
}

type intersection struct{ parts }

// Intersection returns the entries that all the sets have.
func Intersection(sets ...Set) Set { return intersection{byCost(sets)} }

func (n intersection) spans(dst []span, band int, within span) []span {
	from := len(dst)
	dst = append(dst, within)
	for _, set := range n.parts {
		end := len(dst)
		for _, s := range dst[from:end] {
			dst = set.spans(dst, band, s)
		}
		dst = slices.Delete(dst, from, end)
	}
	return dst
}

func (n intersection) keep(s *Shape, band, col int) {
	for _, set := range n.parts {
		set.keep(s, band, col)
	}
}
