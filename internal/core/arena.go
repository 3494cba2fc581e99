package core

import (
	"math/bits"

	"github.com/edgewise-go/edgewise/internal/driver/cuda"
)

// granule is the smallest block, and what the size of every other is a multiple of.
const granule = 512

// blockSize rounds up to one of eight sizes in each octave, so that similar
// requests share blocks and at most an eighth is wasted. Past 1 GiB there are more sizes.
func blockSize(bytes int) int {
	const mostWasted = 64 << 20
	unit := min(max(granule, 1<<bits.Len(uint(bytes))>>4), mostWasted)
	return (max(bytes, 1) + unit - 1) / unit * unit
}

// sizeClass numbers the greatest of the eight sizes in each octave that size reaches.
func sizeClass(size int) int {
	shift := max(bits.Len(uint(size/granule))-4, 0)
	return 8*shift + size/granule>>shift
}

// slab is memory that an arena has got in one piece.
type slab struct {
	size int
	ptr  cuda.Ptr // on a GPU
	host []byte   // on the CPU

	backing *block       // in a recording's arena, the pool's block that the slab is
	busy    []cuda.Event // in a closed pool, the ends of other streams' work on it
}

// span is a part of a slab, which is either lent or free.
type span struct {
	slab          *slab
	offset, size  int
	before, after *span // its neighbours in the slab
	free          bool
	place         int // in its bin, if it is free
}

func (s *span) whole() bool { return s.size == s.slab.size }

// arena splits slabs for smaller requests, and joins free neighbours again.
type arena struct {
	bins [][]*span // the free spans, by size class
}

// take lends size bytes of the smallest free span that has them, among the slabs
// of at most largest bytes. It returns nil if there is none.
func (a *arena) take(size, largest int) *span {
	for class := sizeClass(size); class < len(a.bins) && class <= sizeClass(largest); class++ {
		for i := len(a.bins[class]) - 1; i >= 0; i-- {
			if s := a.bins[class][i]; s.size >= size && s.slab.size <= largest {
				a.remove(s)
				a.split(s, size)
				return s
			}
		}
	}
	return nil
}

// split frees what s has beyond size.
func (a *arena) split(s *span, size int) {
	if s.size == size {
		return
	}
	rest := &span{slab: s.slab, offset: s.offset + size, size: s.size - size, before: s, after: s.after}
	if rest.after != nil {
		rest.after.before = rest
	}
	s.size, s.after = size, rest
	a.add(rest)
}

// put takes s back, and returns the free span that it is now a part of.
func (a *arena) put(s *span) *span {
	if next := s.after; next != nil && next.free {
		a.remove(next)
		s.joinNext()
	}
	if previous := s.before; previous != nil && previous.free {
		a.remove(previous)
		previous.joinNext()
		s = previous
	}
	a.add(s)
	return s
}

func (s *span) joinNext() {
	s.size, s.after = s.size+s.after.size, s.after.after
	if s.after != nil {
		s.after.before = s
	}
}

func (a *arena) add(s *span) {
	class := sizeClass(s.size)
	for len(a.bins) <= class {
		a.bins = append(a.bins, nil)
	}
	s.free, s.place = true, len(a.bins[class])
	a.bins[class] = append(a.bins[class], s)
}

func (a *arena) remove(s *span) {
	bin := &a.bins[sizeClass(s.size)]
	last := len(*bin) - 1
	(*bin)[last].place, (*bin)[s.place] = s.place, (*bin)[last]
	(*bin)[last], s.free = nil, false
	*bin = (*bin)[:last]
}

// evict removes the slabs of which nothing is lent, and returns them.
func (a *arena) evict() (idle []*slab) {
	for class := range a.bins {
		for i := len(a.bins[class]) - 1; i >= 0; i-- {
			if s := a.bins[class][i]; s.whole() {
				a.remove(s)
				idle = append(idle, s.slab)
			}
		}
	}
	return idle
}
