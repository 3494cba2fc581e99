package core

import "github.com/edgewise-go/edgewise/internal/layout"

// Overlaps tells whether v and other share an element. Interleaved views, such
// as two ranges of columns of one matrix, do not.
func (v View) Overlaps(other View) bool { return v.overlaps(&other) }

func (v *View) overlaps(other *View) bool {
	if v.block == nil || other.block == nil || v.block.space() != other.block.space() {
		return false
	}
	lo, hi := v.extent()
	otherLo, otherHi := other.extent()
	if max(lo, otherLo) >= min(hi, otherHi) {
		return false
	}
	return layout.Overlap(v.Layout, other.Layout, v.Type.Size(), other.Type.Size(), otherHi-lo)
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
