package search

import (
	"slices"
	"sort"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cpu/simd"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

// setOffsetsCPU leaves every graph empty if an offset is bad.
func (p packed) setOffsetsCPU(c *core.Call, from Cloud, fault string) {
	check := c.CheckOnHost(fault, 0)
	c.Run(func() {
		offsets, end := core.Slice[int32](p.offsets), int32(p.count)
		if from.Count.Present() {
			end = max(0, min(core.Slice[int32](from.Count)[0], end))
		}
		if !from.Offsets.Present() {
			offsets[0], offsets[1] = 0, end
			return
		}
		var before int32
		for g, offset := range core.Slice[int32](from.Offsets) {
			if offset < before || offset > end {
				check.Allows(int32(g))
				clear(offsets)
				return
			}
			offsets[g], before = offset, offset
		}
	})
}

// onCPU is like onCUDA.
func (t task) onCPU(c *core.Call) func(pass) {
	if t.points.features.Type == num.Float64 {
		return prepare[float64](c, t)
	}
	return prepare[float32](c, t)
}

// host is a task in CPU memory.
type host[F num.Native] struct {
	task
	x, y  simd.Dense[F] // the points and the queries
	order []int32       // the number of the point at each place, if there are trees
	trees []*node[F]    // for each graph
}

func prepare[F num.Native](c *core.Call, t task) func(pass) {
	h := &host[F]{task: t}
	var order core.View
	if t.width <= treeWidth {
		order = c.Scratch(num.Int32, t.points.count)
	}
	c.Run(func() {
		h.x = simd.Dense[F]{Data: core.Slice[F](t.points.features), Stride: t.points.features.Size(1)}
		h.y = simd.Dense[F]{Data: core.Slice[F](t.queries.features), Stride: t.queries.features.Size(1)}
		if t.width <= treeWidth {
			h.order = core.Slice[int32](order)
			h.plantTrees()
		}
	})
	return func(p pass) { c.Run(func() { h.search(p) }) }
}

// So many queries take each tile of points in turn, while it is in the cache.
const blockQueries, tilePoints = 32, 4 * simd.DistanceGroup

func (h *host[F]) search(p pass) {
	starts, lengths := core.Slice[int32](h.queries.offsets), core.Slice[int32](p.lengths)
	clear(lengths)
	first := int(starts[0])
	parallel.For(int(starts[len(starts)-1])-first, 4*blockQueries, func(lo, hi int) {
		s := searcher[F]{host: h}
		for lo, hi = first+lo, first+hi; lo < hi; {
			graph := sort.Search(len(starts), func(g int) bool { return int(starts[g]) > lo }) - 1
			lists := s.lists[:min(hi-lo, int(starts[graph+1])-lo, blockQueries)]
			if h.trees != nil {
				lists = lists[:1]
			}
			for i := range lists {
				h.start(&lists[i], lo+i, p.columns.Present())
			}
			if h.trees != nil {
				s.searchTree(&lists[0], h.trees[graph])
			} else {
				s.searchTiles(lists, graph)
			}
			for i := range lists {
				lists[i].finish(p)
			}
			lo += len(lists)
		}
	})
}

// start empties l for the query at a place.
func (h *host[F]) start(l *list[F], place int, chooses bool) {
	*l = list[F]{keys: l.keys[:0], k: h.k, limit: key[F]{distance: F(h.limit)}, place: place, query: int32(place), self: -1, chooses: chooses}
	if h.same && h.order != nil {
		l.query = h.order[place]
	}
	if h.skipsSelf {
		l.self = l.query
	}
}

// searcher is one thread's room.
type searcher[F num.Native] struct {
	*host[F]
	lists     [blockQueries]list[F]
	distances [tilePoints]F
}

func (s *searcher[F]) searchTiles(lists []list[F], graph int) {
	starts := core.Slice[int32](s.points.offsets)
	for lo, hi := int(starts[graph]), int(starts[graph+1]); lo < hi; lo += tilePoints {
		for i := range lists {
			s.offer(&lists[i], lo, min(lo+tilePoints, hi))
		}
	}
}

// offer offers l the points at some places, which are at most a tile.
func (s *searcher[F]) offer(l *list[F], lo, hi int) {
	whole := num.CeilDiv(hi-lo, simd.DistanceGroup) * simd.DistanceGroup
	simd.Distances(s.distances[:whole], s.y.From(0, l.place), s.x.From(0, lo), max(s.width, 1))
	for j, distance := range s.distances[:hi-lo] {
		if distance <= l.limit.distance {
			point := int32(lo + j)
			if s.order != nil {
				point = s.order[point]
			}
			l.offer(key[F]{distance, point})
		}
	}
}

type key[F num.Native] struct {
	distance F
	point    int32
}

func (a key[F]) less(b key[F]) bool {
	return a.distance < b.distance || a.distance == b.distance && a.point < b.point
}

// list is a query's nearest points so far.
type list[F num.Native] struct {
	keys        []key[F] // a heap once there are k, with the farthest first
	limit       key[F]   // only a key under this can be a neighbour
	k, place    int
	query, self int32
	chooses     bool // Otherwise it only counts.
}

func (l *list[F]) offer(next key[F]) {
	switch {
	case !next.less(l.limit) || next.point == l.self:
	case len(l.keys) == l.k:
		l.sink(0, next)
		l.limit = l.keys[0]
	case len(l.keys) < l.k-1:
		l.keys = append(l.keys, next)
	case !l.chooses:
		l.keys, l.limit = append(l.keys, next), key[F]{}
	default:
		l.keys = append(l.keys, next)
		for i := l.k/2 - 1; i >= 0; i-- {
			l.sink(i, l.keys[i])
		}
		l.limit = l.keys[0]
	}
}

// sink puts a key at place i of the heap, or below it.
func (l *list[F]) sink(i int, moved key[F]) {
	keys := l.keys
	for child := 2*i + 1; child < len(keys); i, child = child, 2*child+1 {
		if child+1 < len(keys) && keys[child].less(keys[child+1]) {
			child++
		}
		if !moved.less(keys[child]) {
			break
		}
		keys[i] = keys[child]
	}
	keys[i] = moved
}

func (l *list[F]) finish(p pass) {
	if p.lengths.Present() {
		core.Slice[int32](p.lengths)[l.query] = int32(len(l.keys))
	}
	if !p.columns.Present() {
		return
	}
	lo, length := int(l.query)*l.k, len(l.keys)
	if rowPtr := core.Slice[int32](p.rowPtr); rowPtr != nil {
		lo, length = int(rowPtr[l.query]), int(rowPtr[l.query+1]-rowPtr[l.query])
	}
	row := core.Slice[int32](p.columns)[lo:][:length]
	for i := range row {
		row[i] = l.keys[i].point
	}
	slices.Sort(row)
}

func compactCPU(c *core.Call, colIdx, rowPtr, staged core.View) {
	c.Run(func() {
		to, starts, from := core.Slice[int32](colIdx), core.Slice[int32](rowPtr), core.Slice[int32](staged)
		for row := range staged.Size(0) {
			copy(to[starts[row]:starts[row+1]], from[row*staged.Size(1):])
		}
	})
}
