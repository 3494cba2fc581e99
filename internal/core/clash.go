package core

import (
	"cmp"
	"slices"
)

// DistinctAll is [Call.Distinct] for many destinations, which must not overlap each other.
func (c *Call) DistinctAll(dsts, operands []View) {
	c.AllApart(dsts, operands)
	for _, dst := range dsts {
		c.writes(dst.use)
	}
}

// AllApart is [Call.Apart] for many destinations. Views that are blocks of a matrix, or
// lie apart, are told apart by sorting; only those tangled in other ways are compared
// in pairs.
func (c *Call) AllApart(dsts, operands []View) {
	var groups [][]claim
	groupOf := map[*block]int{}
	for i := range dsts {
		dst := &dsts[i]
		if c.Apart(*dst); dst.block == nil || dst.Len() == 0 {
			continue
		}
		space := dst.block.space()
		if _, ok := groupOf[space]; !ok {
			groupOf[space], groups = len(groups), append(groups, nil)
		}
		group := &groups[groupOf[space]]
		*group = append(*group, claim{View: dst, written: true})
	}
	for i := range operands {
		if group, ok := groupOf[operands[i].block.space()]; ok && operands[i].Present() && operands[i].Len() > 0 {
			groups[group] = append(groups[group], claim{View: &operands[i]})
		}
	}
	for _, group := range groups {
		doubtfulPairs(group, func(dst, other *View) bool {
			c.Apart(*dst, *other)
			return c.err == nil
		})
	}
}

// claim is a view that is not empty, with its extent in bytes in some direction.
type claim struct {
	*View
	written bool
	lo, hi  int
}

// doubtfulPairs yields the pairs of views of one space, the first of them written,
// that it cannot tell apart. It returns false as soon as yield has.
func doubtfulPairs(claims []claim, yield func(dst, other *View) bool) bool {
	written := slices.IndexFunc(claims, func(c claim) bool { return c.written })
	if written < 0 || len(claims) == 1 {
		return true
	}
	pitch := slices.Max(claims[written].Stride[:]) * claims[written].Type.Size()
	for i := range claims {
		claims[i].lo, claims[i].hi = claims[i].extent()
	}
	runs := separate(claims)
	if len(runs) == 1 && pitch > 0 {
		origin := claims[0].lo
		for i := range claims {
			claims[i].lo, claims[i].hi = claims[i].columns(origin, pitch)
		}
		runs = separate(claims)
	}
	if len(runs) > 1 {
		return !slices.ContainsFunc(runs, func(run []claim) bool { return !doubtfulPairs(run, yield) })
	}
	for i, dst := range claims {
		for j := 0; dst.written && j < len(claims); j++ {
			if (j > i || !claims[j].written) && !yield(dst.View, claims[j].View) {
				return false
			}
		}
	}
	return true
}

// columns returns a range that holds the columns of v, in a matrix that starts at
// origin and has rows of the given pitch.
func (v *View) columns(origin, pitch int) (lo, hi int) {
	size := v.Type.Size()
	lo = (int(v.Ptr()) - origin) % pitch
	hi = lo + size
	for axis := range v.Rank {
		hi += (v.Shape[axis] - 1) * (v.Stride[axis] * size % pitch)
	}
	if hi > pitch {
		return 0, pitch
	}
	return lo, hi
}

// separate sorts the claims, and cuts them wherever no extent spans the cut.
func separate(claims []claim) (runs [][]claim) {
	slices.SortStableFunc(claims, func(a, b claim) int { return cmp.Compare(a.lo, b.lo) })
	first, reach := 0, claims[0].hi
	for i, c := range claims {
		if c.lo >= reach {
			runs, first = append(runs, claims[first:i]), i
		}
		reach = max(reach, c.hi)
	}
	return append(runs, claims[first:])
}
