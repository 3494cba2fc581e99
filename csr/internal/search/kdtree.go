package search

import (
	"math"
	"math/rand/v2"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cpu/simd"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

const leafPoints = simd.DistanceGroup

// node is a box of a k-d tree, around the points at some places.
type node[F num.Native] struct {
	low, high [treeWidth]F
	first     int32 // the lowest number of a point
	lo, hi    int
	children  [2]*node[F] // nil in a leaf
}

// plantTrees reorders the points of each graph, and makes its tree of those that are finite.
func (h *host[F]) plantTrees() {
	starts := core.Slice[int32](h.points.offsets)
	h.trees = make([]*node[F], h.points.graphs())
	const grain = 1 << 12 // points
	parallel.For(len(h.trees), grain*len(h.trees)/(h.points.count+1), func(first, end int) {
		for graph := first; graph < end; graph++ {
			lo, hi := int(starts[graph]), int(starts[graph+1])
			finite := lo
			for place := lo; place < hi; place++ {
				if h.order[place] = int32(place); isFinite(column(h.x, place)) {
					h.swap(place, finite)
					finite++
				}
			}
			if finite > lo {
				h.trees[graph] = h.grow(lo, finite)
			}
		}
	})
}

func column[F num.Native](x simd.Dense[F], place int) (at [treeWidth]F) {
	for f := range at {
		at[f] = x.Data[f*x.Stride+place]
	}
	return at
}

func isFinite[F num.Native](at [treeWidth]F) bool {
	return math.Abs(float64(max(at[0], at[1], at[2]))) <= math.MaxFloat64 && !math.IsInf(float64(min(at[0], at[1], at[2])), 0)
}

func (h *host[F]) swap(i, j int) {
	h.order[i], h.order[j] = h.order[j], h.order[i]
	for f := range treeWidth {
		row := h.x.Data[f*h.x.Stride:]
		row[i], row[j] = row[j], row[i]
	}
}

// grow makes the tree of some places. It halves them along the longest side of their box.
func (h *host[F]) grow(lo, hi int) *node[F] {
	n, longest := &node[F]{lo: lo, hi: hi, first: math.MaxInt32}, 0
	for f := range treeWidth {
		row := h.x.From(f, 0).Data[lo:hi]
		low, high := row[0], row[0]
		for _, v := range row {
			low, high = min(low, v), max(high, v)
		}
		if n.low[f], n.high[f] = low, high; high-low > n.high[longest]-n.low[longest] {
			longest = f
		}
	}
	for _, point := range h.order[lo:hi] {
		n.first = min(n.first, point)
	}
	if hi-lo <= leafPoints {
		return n
	}
	ends := [...]int{lo, lo + num.CeilDiv(hi-lo, 2*leafPoints)*leafPoints, hi}
	h.split(longest, lo, ends[1], hi)
	const worthAThread = 1 << 13
	parallel.For(2, worthAThread*2/(hi-lo), func(first, end int) {
		for i := first; i < end; i++ {
			n.children[i] = h.grow(ends[i], ends[i+1])
		}
	})
	return n
}

// split moves the points that come first along an axis before the middle. Equal ones go by their
// numbers, so that a search need not visit them all. The random pivots change only the time.
func (h *host[F]) split(axis, lo, middle, hi int) {
	row := h.x.From(axis, 0).Data
	at := func(place int) key[F] { return key[F]{row[place], h.order[place]} }
	for lo < middle && middle < hi {
		pivot, i, j := at(lo+rand.IntN(hi-lo)), lo, hi-1
		for i < j {
			for at(i).less(pivot) {
				i++
			}
			for pivot.less(at(j)) {
				j--
			}
			h.swap(i, j)
		}
		if i < middle {
			lo = i + 1
		} else {
			hi = i
		}
	}
}

// bound is at most the key of any point in the box, since each rounding is monotonic.
func (n *node[F]) bound(at *[treeWidth]F) key[F] {
	var sum F
	for f, v := range at {
		if v < n.low[f] {
			sum = simd.AddSquare(sum, n.low[f]-v)
		} else if v > n.high[f] {
			sum = simd.AddSquare(sum, v-n.high[f])
		}
	}
	return key[F]{sum, n.first}
}

func (s *searcher[F]) searchTree(l *list[F], root *node[F]) {
	if at := column(s.y, l.place); root != nil && isFinite(at) {
		s.descend(l, root, &at)
	}
}

// descend offers l the points under n, nearest box first.
func (s *searcher[F]) descend(l *list[F], n *node[F], at *[treeWidth]F) {
	near, far := n.children[0], n.children[1]
	if near == nil {
		s.offer(l, n.lo, n.hi)
		return
	}
	nearBound, farBound := near.bound(at), far.bound(at)
	if farBound.less(nearBound) {
		near, far, nearBound, farBound = far, near, farBound, nearBound
	}
	if nearBound.less(l.limit) {
		s.descend(l, near, at)
	}
	if farBound.less(l.limit) {
		s.descend(l, far, at)
	}
}
