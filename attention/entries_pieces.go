package attention

import (
	"slices"
	"unsafe"

	"github.com/edgewise-go/edgewise/attention/internal/tiling"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// entrySource is the twin of the kernels' Source: a mask, cut into pieces.
type entrySource struct {
	pieces, joins                          cuda.Ptr
	col, number                            cuda.Ptr
	tiles, shapes                          cuda.Ptr
	pieceCount, partCount, counterCount, _ uint32
}

// rowPiece is some consecutive entries of a row, or tiles of its band. Its sum
// goes to a part, which is wholeRow if the row has no other piece.
type rowPiece struct{ row, begin, end, part int32 }

// partJoin adds count parts, from first on, into another.
type partJoin struct{ first, count, counter, part int32 }

const wholeRow = -1

// entryStructure is a mask, or its transpose, in the form that a pass walks.
type entryStructure struct {
	rows          int
	transposed    bool
	tiles         *tiling.Tiles // if nil, the pattern is walked
	pattern       sparse.Structure
	shortAndLocal bool // whether rows are short, and gather what their neighbours do
}

// structureFor walks tiles where they are full enough, and the entries need no numbers.
func (p *problem) structureFor(c *core.Call, pass entryPass, views *entryViews) entryStructure {
	s := entryStructure{rows: p.queries, transposed: pass == columnPass}
	if s.transposed {
		s.rows = p.keys
	}
	if p.mask.byTiles() && !views.numbered() && p.mask.clustered(c) {
		s.tiles = p.mask.tiled(c, s.transposed)
		return s
	}
	a := p.mask.operand(c)
	if s.transposed = s.transposed && (views.numbered() || !a.Symmetric(c)); s.transposed {
		a = a.T()
	}
	s.pattern = a.Structure(c)
	s.shortAndLocal = s.pattern.Local && s.pattern.Degree() < sparse.LongRow
	return s
}

// cut cuts the rows into pieces of at most the given entries.
func (s entryStructure) cut(c *core.Call, length int) *pieceList {
	// Neighbours that gather the same rows stay together. Otherwise all rows are
	// sorted, so that those in flight pass over the columns in step.
	const neighbours = 512
	if t := s.tiles; t != nil {
		return cutRows(s.rows, num.CeilDiv(length, tiling.Side), neighbours, func(row int) []int32 { return t.BandPtr[row/tiling.Side:] })
	}
	ptr, window := make([]int32, s.rows+1), s.rows
	if core.Download(c, ptr, s.pattern.RowPtr); s.pattern.Local {
		window = neighbours
	}
	return cutRows(s.rows, length, window, func(row int) []int32 { return ptr[row:] })
}

// pieceKey is what a mask keeps its pieces under.
type pieceKey struct {
	fromTiles, transposed bool
	length                int
}

// entrySource returns s, which has a row, cut into pieces of at most the given entries.
func (m *Mask) entrySource(c *core.Call, s entryStructure, length int) entrySource {
	source := entrySource{col: s.pattern.ColIdx.Ptr(), number: s.pattern.Number.Ptr()}
	if s.tiles != nil {
		tiles := m.derive(c, tileListKey{s.transposed}, func(c *core.Call) []core.Array {
			return []core.Array{uploadWords(c, s.tiles.List), uploadWords(c, s.tiles.Shapes)}
		})
		if c.Err() != nil {
			return source
		}
		source.tiles, source.shapes = tiles[0].Ptr(), tiles[1].Ptr()
	}
	lists := m.derive(c, pieceKey{s.tiles != nil, s.transposed, length}, func(c *core.Call) []core.Array {
		l := s.cut(c, length)
		return []core.Array{uploadWords(c, l.pieces), uploadWords(c, l.joins)}
	})
	if c.Err() != nil {
		return source
	}
	source.pieces, source.pieceCount = lists[0].Ptr(), uint32(lists[0].Size(0))
	source.joins, source.partCount = lists[1].Ptr(), uint32(lists[1].Size(0))
	source.counterCount = source.partCount / 2
	return source
}

type tileListKey struct{ transposed bool }

// uploadWords returns a matrix with a row for each of list, which are made of 32-bit words.
func uploadWords[E any](c *core.Call, list []E) core.Array {
	var element E
	words := int(unsafe.Sizeof(element)) / 4
	array, view := c.Alloc(num.Int32, len(list), words)
	core.Upload(c, view, unsafe.Slice((*int32)(unsafe.Pointer(unsafe.SliceData(list))), len(list)*words))
	return array
}

// pieceList is the work of a sweep, in the order that it starts in.
type pieceList struct {
	pieces   []rowPiece
	joins    []partJoin // of each part
	counters int32      // at most half as many as the parts
}

// cutRows cuts rows into pieces of at most the given length. The first two
// elements of bounds(row) are where a row begins and ends.
//
// The pieces of long rows come first, so that their joins hold nothing up. The
// other rows are sorted by length within windows, so that the groups of a warp
// end together.
func cutRows(rows, length, window int, bounds func(row int) []int32) *pieceList {
	l := &pieceList{}
	whole, longest := make([]rowPiece, 0, rows), 0
	for row := range rows {
		b := bounds(row)
		if piece := (rowPiece{int32(row), b[0], b[1], wholeRow}); piece.len() <= length {
			whole, longest = append(whole, piece), max(longest, piece.len())
		} else {
			l.cut(piece, num.CeilDiv(piece.len(), length))
		}
	}
	l.pieces = slices.Grow(l.pieces, len(whole))
	starts := make([]int, num.CeilDiv(longest, shortestBatch)+1)
	for pieces := range slices.Chunk(whole, window) {
		l.appendLongestFirst(pieces, starts)
	}
	return l
}

func (p rowPiece) len() int { return int(p.end - p.begin) }

// Lengths that differ by less than shortestBatch take as long.
const shortestBatch = 4

// appendLongestFirst is a stable counting sort. starts has room for every length.
func (l *pieceList) appendLongestFirst(pieces []rowPiece, starts []int) {
	clear(starts)
	for _, p := range pieces {
		starts[num.CeilDiv(p.len(), shortestBatch)]++
	}
	end := len(l.pieces)
	for i, count := range slices.Backward(starts) {
		starts[i], end = end, end+count
	}
	l.pieces = l.pieces[:end]
	for _, p := range pieces {
		at := &starts[num.CeilDiv(p.len(), shortestBatch)]
		l.pieces[*at] = p
		*at++
	}
}

// cut adds a row as n equal pieces, and the tree that joins them.
func (l *pieceList) cut(row rowPiece, n int) {
	const mostChildren = 16
	edge := func(i, of, in int) int32 { return int32(int64(i) * int64(of) / int64(in)) }
	for i := range n {
		l.pieces = append(l.pieces, rowPiece{row.row, row.begin + edge(i, row.len(), n), row.begin + edge(i+1, row.len(), n), int32(len(l.joins) + i)})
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
