package entrywise

import (
	"slices"

	"github.com/edgewise-go/edgewise/attention/internal/masks"
	"github.com/edgewise-go/edgewise/attention/internal/problem"
	"github.com/edgewise-go/edgewise/attention/internal/tiling"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// source is a mask as the kernels read it, with its rows cut into segments. It has
// col, or else tiles.
type source struct {
	segments, joins                                               cuda.Ptr
	col, number                                                   cuda.Ptr
	tiles, shapes                                                 cuda.Ptr
	bands                                                         cuda.Ptr
	planes                                                        masks.Planes
	segmentCount, partCount, counterCount, cuts, heads, bandCount uint32
	singles, firstRow                                             uint32
}

// segment is some consecutive entries of a row, or tiles of its band. Its sum
// goes to the partial sum numbered part, which is wholeRow if the row has no other segment.
//
//cuda:shared
type segment struct{ row, begin, end, part int32 }

// partJoin is a node of the tree that reduces a long row. It adds count partial sums,
// from first on, into the one numbered part.
//
//cuda:shared
type partJoin struct{ first, count, counter, part int32 }

const wholeRow = -1

// structure is a mask, or its transpose, in the form that a pass walks. One that is made on the
// device has neither tiles nor a pattern here.
type structure struct {
	rows          int
	transposed    bool
	tiles         *tiling.Tiles // if nil, the pattern is walked
	pattern       sparse.Structure
	origin        *core.Origin // of the pattern
	shortAndLocal bool         // whether rows are short, and gather much the same as their neighbours
}

// structureFor walks tiles where they are full enough, and the entries need no numbers.
func structureFor(c *core.Call, p *problem.Problem, of pass, views *operandViews) structure {
	s := structure{rows: p.Queries, transposed: of.byColumns()}
	if s.transposed {
		s.rows = p.Keys
	}
	if p.Mask.OnDevice() {
		return s
	}
	if p.Mask.MadeAsTiles() && !views.numbered() && p.Mask.Clustered(c) {
		s.tiles = p.Mask.Tiles(c, s.transposed)
		return s
	}
	a := p.Mask.Operand(c)
	s.transposed = s.transposed && (views.numbered() || !a.Symmetric(c))
	if s.transposed {
		a = a.T()
	}
	if s.pattern = a.Unplanned(c); c.Err() == nil {
		s.origin = a.Origin()
	}
	s.shortAndLocal = s.pattern.Local && s.pattern.Degree() < sparse.LongRow
	return s
}

// Neighbours that gather the same rows stay together, in windows of so many bits. Otherwise all rows
// are sorted, so that those in flight advance through the columns together.
const neighbourBits = 9

type tileListKey struct{ transposed bool }

// sourceOfTiles returns s, which is m and has a row, cut into segments of at most the given entries.
func sourceOfTiles(c *core.Call, m *masks.Mask, s structure, length int) source {
	tiles := m.Derive(c, tileListKey{s.transposed}, func(c *core.Call) []core.Array {
		return []core.Array{masks.UploadWords(c, s.tiles.List), masks.UploadWords(c, s.tiles.Shapes)}
	})
	singles, lists := masks.DeriveWith(c, m, cutting{s.transposed, length}, func(c *core.Call) (int, []core.Array) {
		l := cutRows(s.rows, num.CeilDiv(length, tiling.Side), 1<<neighbourBits, func(row int) []int32 { return s.tiles.BandPtr[row/tiling.Side:] })
		return l.singles, []core.Array{masks.UploadWords(c, l.segments), masks.UploadWords(c, l.joins)}
	})
	if c.Err() != nil {
		return source{}
	}
	return source{
		tiles: tiles[0].Ptr(), shapes: tiles[1].Ptr(), segments: lists[0].Ptr(), joins: lists[1].Ptr(), singles: uint32(singles),
		segmentCount: uint32(lists[0].Size(0)), partCount: uint32(lists[1].Size(0)), counterCount: uint32(lists[1].Size(0) / 2),
	}
}

// segmentList is the work of a traversal, in the order that it starts in.
type segmentList struct {
	segments []segment
	joins    []partJoin // of each part
	singles  int        // the first segments, of which a lane group takes only one
	counters int32      // at most half as many as the parts
}

// cutRows cuts rows into segments of at most the given length. The first two
// elements of bounds(row) are where a row begins and ends.
//
// The segments of long rows come first, so that their joins hold nothing up. The
// other rows are sorted by length within windows, so that the lane groups of a
// warp end together.
func cutRows(rows, length, window int, bounds func(row int) []int32) *segmentList {
	l := &segmentList{}
	whole, longest := make([]segment, 0, rows), 0
	for row := range rows {
		b := bounds(row)
		if segment := (segment{int32(row), b[0], b[1], wholeRow}); segment.len() <= length {
			whole, longest = append(whole, segment), max(longest, segment.len())
		} else {
			l.cut(segment, num.CeilDiv(segment.len(), length))
		}
	}
	l.singles, l.segments = len(l.segments), slices.Grow(l.segments, len(whole))
	starts := make([]int, num.CeilDiv(longest, shortestBatch)+1)
	for segments := range slices.Chunk(whole, window) {
		l.appendLongestFirst(segments, starts)
	}
	return l
}

func (p segment) len() int { return int(p.end - p.begin) }

// appendLongestFirst is a stable counting sort. starts has room for every length.
func (l *segmentList) appendLongestFirst(segments []segment, starts []int) {
	clear(starts)
	for _, p := range segments {
		starts[num.CeilDiv(p.len(), shortestBatch)]++
	}
	end := len(l.segments)
	for i, count := range slices.Backward(starts) {
		starts[i], end = end, end+count
	}
	l.segments = l.segments[:end]
	for _, p := range segments {
		at := &starts[num.CeilDiv(p.len(), shortestBatch)]
		l.segments[*at] = p
		*at++
	}
}

// cut adds a row as n equal segments, and the tree that joins them.
func (l *segmentList) cut(row segment, n int) {
	edge := func(i, of, in int) int32 { return int32(int64(i) * int64(of) / int64(in)) }
	for i := range n {
		l.segments = append(l.segments, segment{row.row, row.begin + edge(i, row.len(), n), row.begin + edge(i+1, row.len(), n), int32(len(l.joins) + i)})
	}
	for n > 1 {
		level, parents := int32(len(l.joins)), num.CeilDiv(n, mostChildren)
		for i := range parents {
			first := edge(i, n, parents)
			join := partJoin{level + first, edge(i+1, n, parents) - first, l.counters, level + int32(n+i)}
			if l.counters++; parents == 1 {
				join.part = wholeRow
			}
			for range join.count {
				l.joins = append(l.joins, join)
			}
		}
		n = parents
	}
}
