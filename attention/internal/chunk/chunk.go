// Package chunk takes the CPU through a mask in chunks that fit a core's caches, and
// has the sparse products of a chunk: SDDMM and SpMM.
package chunk

import (
	"math/bits"
	"slices"
	"sync"

	"github.com/edgewise-go/edgewise/attention/internal/tiling"
	"github.com/edgewise-go/edgewise/internal/cpu"
	"github.com/edgewise-go/edgewise/internal/cpu/simd"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

const (
	// MaxWidth is the widest row that a chunk's products take.
	MaxWidth = 256
	// maxEntries keeps the numbers of a chunk in a core's own caches.
	maxEntries = 4096
	// lookAhead is the most entries that the vector loops prefetch ahead.
	lookAhead = 64
)

// Chunk is some entries of consecutive rows of a [Walk], in CSR form, with room
// for what is computed of each.
type Chunk[F num.Native] struct {
	First      int     // the first row
	RowPtr     []int32 // starts at 0
	Rows, cols []int32 // of each entry
	ColsAhead  []int32 // cols, followed by any later columns whose rows are worth prefetching
	Transposed bool    // whether the rows are keys

	structure sparse.HostRows // unless the walk is by tiles
	start     int32           // of the chunk, in structure
	band      []tiling.Tile   // of a mask on the device

	Masked  Excluded  // the entries whose score is −Inf
	spare   *Chunk[F] // holds the result of Only
	origins []int32   // in that result, the place that each entry had
	numbers []int32   // of the entries, once they are asked for

	rowRoom, indexRoom, maskedRoom, numberRoom [maxEntries]int32
	colRoom                                    [maxEntries + lookAhead]int32
	before                                     [maxEntries + 1]int32
	room                                       [6][maxEntries]F
	ownRoom                                    [maxEntries]F
	tileRoom                                   [maxEntries / tiling.Side]tiling.Tile
	shapeRoom                                  [maxEntries / tiling.Side]tiling.Shape
}

// idleChunks has a pool for float32 and one for float64.
var idleChunks [2]sync.Pool

// Each calls f with the entries of s, so that those of a row come in order. No
// chunk is empty. The items of s have one plane.
func Each[F num.Native](w *Walk, s Span, f func(*Chunk[F])) {
	pool := &idleChunks[simd.SizeOf[F]()/8]
	ch, ok := pool.Get().(*Chunk[F])
	if !ok {
		ch = new(Chunk[F])
	}
	ch.Transposed = w.transposed
	if w.planes != nil {
		ch.overTiles(w.planes[w.planeOf(s.Item)], s, f)
	} else {
		ch.overEntries(w.structure.Host(), s, f)
	}
	ch.structure, ch.cols, ch.ColsAhead = sparse.HostRows{}, nil, nil // The pool must not keep a mask alive.
	pool.Put(ch)
}

func (ch *Chunk[F]) overEntries(r sparse.HostRows, s Span, f func(*Chunk[F])) {
	ch.structure = r
	base, n := int(r.RowPtr[s.Lo]), int(r.RowPtr[s.Hi]-r.RowPtr[s.Lo])
	row, end := s.Lo, base+n*(s.Part+1)/s.Parts
	for lo := base + n*s.Part/s.Parts; lo < end; lo += maxEntries {
		hi := min(lo+maxEntries, end)
		for int(r.RowPtr[row+1]) <= lo {
			row++
		}
		ch.First, ch.start, ch.cols, ch.ColsAhead = row, int32(lo), r.ColIdx[lo:hi], r.ColIdx[lo:]
		ch.RowPtr = append(ch.RowPtr[:0], 0)
		for next := row; int(r.RowPtr[next]) < hi; next++ {
			ch.RowPtr = append(ch.RowPtr, min(r.RowPtr[next+1], int32(hi))-int32(lo))
		}
		ch.listRows()
		f(ch)
	}
}

func (ch *Chunk[F]) overTiles(t plane, s Span, f func(*Chunk[F])) {
	var band []tiling.Tile
	var shapes []tiling.Shape
	if t.ranges == nil {
		band, shapes = t.Band(s.Lo/tiling.Side), t.Shapes
	} else {
		ch.band = t.appendBand(ch.band[:0], s.Lo/tiling.Side)
		band = ch.band
	}
	band = band[len(band)*s.Part/s.Parts : len(band)*(s.Part+1)/s.Parts]
	most := maxEntries / tiling.Side / (s.Hi - s.Lo)
	ch.First = s.Lo
	for tiles := range slices.Chunk(band, most) {
		if t.ranges != nil {
			shapes, tiles = ch.findShapes(t.ranges, s.Lo/tiling.Side, tiles)
		}
		ch.listColumns(shapes, tiles, s.Hi-s.Lo)
		ch.listRows()
		f(ch)
	}
}

// findShapes returns some tiles of a band, each with a shape of its own.
func (ch *Chunk[F]) findShapes(r *tiling.Ranges, band int, tiles []tiling.Tile) ([]tiling.Shape, []tiling.Tile) {
	for i, tile := range tiles {
		if ch.tileRoom[i] = (tiling.Tile{Col: tile.Col, Shape: int32(i)}); ch.Transposed {
			shape := r.Shape(int(tile.Col), band)
			ch.shapeRoom[i] = shape.Transposed()
		} else {
			ch.shapeRoom[i] = r.Shape(band, int(tile.Col))
		}
	}
	return ch.shapeRoom[:], ch.tileRoom[:len(tiles)]
}

func (ch *Chunk[F]) listColumns(shapes []tiling.Shape, tiles []tiling.Tile, rows int) {
	cols := ch.colRoom[:0]
	ch.RowPtr = append(ch.RowPtr[:0], 0)
	for i := range rows {
		for _, tile := range tiles {
			for word := shapes[tile.Shape][i]; word != 0; word &= word - 1 {
				cols = append(cols, tile.Col*tiling.Side+int32(bits.TrailingZeros32(word)))
			}
		}
		ch.RowPtr = append(ch.RowPtr, int32(len(cols)))
	}
	ch.setColumns(cols)
}

// setColumns takes the start of ch.colRoom. It pads that, because a loop prefetches no further
// ahead than the columns go beyond its last entry.
func (ch *Chunk[F]) setColumns(cols []int32) {
	ch.cols, ch.ColsAhead = cols, cols[:len(cols)+lookAhead]
	clear(ch.ColsAhead[len(cols):])
}

func (ch *Chunk[F]) listRows() {
	ch.Rows, ch.numbers = ch.rowRoom[:len(ch.cols)], nil
	for i, end := range ch.RowPtr[1:] {
		rows, row := ch.Rows[ch.RowPtr[i]:end], int32(ch.First+i)
		for e := range rows {
			rows[e] = row
		}
	}
}

// Pairs returns the query and the key of each entry.
func (ch *Chunk[F]) Pairs() (queries, keys []int32) {
	if ch.Transposed {
		return ch.cols, ch.Rows
	}
	return ch.Rows, ch.cols
}

// Sides returns the matrix that the rows of ch index, and the one that its columns do.
func (ch *Chunk[F]) Sides(byQuery, byKey cpu.Dense[F]) (byRow, byCol cpu.Dense[F]) {
	if ch.Transposed {
		return byKey, byQuery
	}
	return byQuery, byKey
}

// Places tells where some entries lie: among the numbers at hand, and among the values of the mask's pattern.
type Places struct{ At, Number []int32 }

// Places returns those of the entries.
func (ch *Chunk[F]) Places() Places {
	if len(ch.numbers) == 0 {
		numbers, structure, start := ch.numberRoom[:len(ch.cols)], ch.structure, ch.start
		for e := range numbers {
			numbers[e] = int32(structure.Number(start + int32(e)))
		}
		ch.numbers = numbers
	}
	return Places{Counting(len(ch.cols)), ch.numbers}
}

// Values returns one of the chunk's arrays of a number for each entry.
func (ch *Chunk[F]) Values(which int) []F { return ch.room[which][:len(ch.cols)] }

// Indices is like [Chunk.Values], for an index.
func (ch *Chunk[F]) Indices() []int32 { return ch.indexRoom[:len(ch.cols)] }

// Dots sets each entry of out to alpha times the product of its query's row of
// byQuery and its key's row of byKey.
func (ch *Chunk[F]) Dots(out []F, alpha F, byQuery, byKey cpu.Dense[F], width int) {
	if a, b := ch.Sides(byQuery, byKey); width == 0 {
		clear(out)
	} else {
		simd.Dots(out, alpha, a, ch.Rows, b, ch.ColsAhead, 0, width)
	}
}

// AddProduct adds alpha·a·x to y, where a has the entries of ch and the given values.
func (ch *Chunk[F]) AddProduct(y cpu.Dense[F], alpha F, values []F, x cpu.Dense[F], width int) {
	if width > 0 && len(ch.cols) > 0 {
		simd.SpMM(y.From(ch.First, 0), alpha, cpu.Sparse[F]{RowPtr: ch.RowPtr, ColIdx: ch.ColsAhead, Values: values}, x, 1, width, false)
	}
}

// Sum adds up x. It keeps two accumulators, to halve the chain of additions.
func Sum[F num.Native](x []F) F {
	var sum, other F
	for _, v := range x {
		sum, other = other+v, sum
	}
	return sum + other
}
