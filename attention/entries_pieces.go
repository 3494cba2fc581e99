package attention

import (
	"slices"
	"unsafe"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/tiling"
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

// pieceKey says how a mask is cut. The mask keeps the pieces under it.
type pieceKey struct {
	fromTiles, transposed bool
	length                int // the most entries in a piece
	window                int
}

// entrySource returns m cut into pieces. It has at least one row.
func (m *Mask) entrySource(c *core.Call, key pieceKey) (source entrySource) {
	var cut func(c *core.Call) *pieceList
	if key.fromTiles {
		t := m.tiled(c, key.transposed)
		tiles := m.derive(c, tileListKey{key.transposed}, func(c *core.Call) []core.Array {
			return []core.Array{uploadWords(c, t.List), uploadWords(c, t.Shapes)}
		})
		if c.Err() != nil {
			return source
		}
		source.tiles, source.shapes = tiles[0].Ptr(), tiles[1].Ptr()
		cut = func(*core.Call) *pieceList {
			return cutRows(t.Rows, core.CeilDiv(key.length, tiling.Side), key.window, func(row int) []int32 { return t.BandPtr[row/tiling.Side:] })
		}
	} else {
		a := m.operand(c)
		if key.transposed {
			a = a.T()
		}
		s := a.Structure(c)
		source.col, source.number = s.ColIdx.Ptr(), s.Number.Ptr()
		cut = func(c *core.Call) *pieceList {
			ptr := make([]int32, s.Rows+1)
			core.Download(c, ptr, s.RowPtr)
			return cutRows(s.Rows, key.length, key.window, func(row int) []int32 { return ptr[row:] })
		}
	}

	lists := m.derive(c, key, func(c *core.Call) []core.Array {
		l := cut(c)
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
// other rows are sorted by length, so that the groups of a warp end together, but
// only within windows, because neighbours often gather the same rows.
func cutRows(rows, length, window int, bounds func(row int) []int32) *pieceList {
	l := &pieceList{}
	whole := make([]rowPiece, 0, rows)
	for row := range rows {
		b := bounds(row)
		if piece := (rowPiece{int32(row), b[0], b[1], wholeRow}); piece.len() <= length {
			whole = append(whole, piece)
		} else {
			l.cut(piece, core.CeilDiv(piece.len(), length))
		}
	}
	l.pieces = slices.Grow(l.pieces, len(whole))
	starts := make([]int, length/shortestBatch+2)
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
		starts[core.CeilDiv(p.len(), shortestBatch)]++
	}
	end := len(l.pieces)
	for i, count := range slices.Backward(starts) {
		starts[i], end = end, end+count
	}
	l.pieces = l.pieces[:end]
	for _, p := range pieces {
		at := &starts[core.CeilDiv(p.len(), shortestBatch)]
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
		level, parents := int32(len(l.joins)), core.CeilDiv(n, mostChildren)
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
