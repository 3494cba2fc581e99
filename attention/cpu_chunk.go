package attention

import (
	"math/bits"
	"sync"

	"github.com/edgewise-go/edgewise/attention/internal/tiling"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cpu"
	"github.com/edgewise-go/edgewise/internal/cpu/simd"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/parallel"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

const (
	// chunkEntries keeps the numbers of a chunk in a core's own caches.
	chunkEntries = 4096
	// taskWork is the number of elements that is worth handing to another thread.
	taskWork = 1 << 17
)

// walk is a mask, or its transpose, as the CPU goes through it.
type walk struct {
	tiles      *tiling.Tiles // nil to go by structure
	structure  sparse.Structure
	transposed bool
	rows       int
	entries    int
	width      int // the work for an entry
}

func (p *problem) walk(c *core.Call, transposed bool) *walk {
	w := &walk{transposed: transposed, rows: p.queries, entries: p.mask.Entries(), width: p.width + p.valueWidth}
	if transposed {
		w.rows = p.keys
	}
	switch {
	case p.mask.byTiles() && !p.bias.Present() && !p.probabilities.Present():
		w.tiles = p.mask.tiled(c, transposed)
	case transposed:
		w.structure = p.mask.operand(c).T().Structure(c)
	default:
		w.structure = p.mask.operand(c).Structure(c)
	}
	return w
}

// span is the work of a thread: the rows from lo up to hi, and of their entries
// one of several equal parts.
type span struct{ lo, hi, part, parts int }

// spans runs body on several threads, for spans that cover each item once. Where
// they are cut does not depend on the number of threads.
func (w *walk) spans(items, parts int, body func(item int, s span)) {
	work := (w.entries/parts + w.rows + 1) * (w.width + 8)
	parallel.For(items*parts, taskWork/work, func(from, to int) {
		for task := from; task < to; task++ {
			rows := func(lo, hi int) { body(task/parts, span{lo, hi, task % parts, parts}) }
			if w.tiles != nil {
				parallel.For(w.rows, tiling.Side, rows)
			} else {
				cpu.ForRows(core.Slice[int32](w.structure.RowPtr), w.width, rows)
			}
		}
	})
}

// chunk is a few of the entries of consecutive rows of a walk, with room for
// what is computed of each.
type chunk[F num.Native] struct {
	first      int     // the first row
	rowPtr     []int32 // starts at 0
	rows, cols []int32 // of each entry
	onward     []int32 // cols, and any that follow, whose rows are worth prefetching
	transposed bool    // whether the rows are keys
	full       bool    // whether every row has the same consecutive columns

	structure sparse.HostRows // unless the walk is by tiles
	start     int32           // of the chunk, in structure

	masked  gaps      // the entries whose score is −Inf
	unheard gaps      // those, and the ones that dropout takes out
	spare   *chunk[F] // for what is left of this one without some gaps

	rowRoom, colRoom [chunkEntries]int32
	gapRoom          [2][chunkEntries]int32
	before           [chunkEntries + 1]int32
	room             [4][chunkEntries]F
	packed           [chunkEntries / tiling.Side * maxWidth]F
}

// idleChunks has a pool for float32 and one for float64.
var idleChunks [2]sync.Pool

// chunks calls f with the entries of s, so that those of a row come in order. No
// chunk is empty.
func chunks[F num.Native](w *walk, s span, f func(*chunk[F])) {
	pool := &idleChunks[simd.SizeOf[F]()/8]
	ch, ok := pool.Get().(*chunk[F])
	if !ok {
		ch = new(chunk[F])
	}
	ch.transposed = w.transposed
	if w.tiles != nil {
		ch.overTiles(w.tiles, s, f)
	} else {
		ch.overEntries(w.structure.Host(), s, f)
	}
	ch.structure, ch.cols, ch.onward = sparse.HostRows{}, nil, nil // The pool must not keep a mask alive.
	pool.Put(ch)
}

func (ch *chunk[F]) overEntries(r sparse.HostRows, s span, f func(*chunk[F])) {
	ch.structure, ch.full = r, false
	base, n := int(r.RowPtr[s.lo]), int(r.RowPtr[s.hi]-r.RowPtr[s.lo])
	row, end := s.lo, base+n*(s.part+1)/s.parts
	for lo := base + n*s.part/s.parts; lo < end; lo += chunkEntries {
		hi := min(lo+chunkEntries, end)
		for int(r.RowPtr[row+1]) <= lo {
			row++
		}
		ch.first, ch.start, ch.cols, ch.onward = row, int32(lo), r.ColIdx[lo:hi], r.ColIdx[lo:]
		ch.rowPtr = append(ch.rowPtr[:0], 0)
		for next := row; int(r.RowPtr[next]) < hi; next++ {
			ch.rowPtr = append(ch.rowPtr, min(r.RowPtr[next+1], int32(hi))-int32(lo))
		}
		ch.listRows()
		f(ch)
	}
}

func (ch *chunk[F]) overTiles(t *tiling.Tiles, s span, f func(*chunk[F])) {
	band := t.Band(s.lo / tiling.Side)
	band = band[len(band)*s.part/s.parts : len(band)*(s.part+1)/s.parts]
	most := chunkEntries / tiling.Side / (s.hi - s.lo)
	for ch.first = s.lo; len(band) > 0; {
		ch.full = band[0].Shape == tiling.Full
		n := 1
		for n < min(most, len(band)) && (band[n].Shape == tiling.Full) == ch.full && (!ch.full || band[n].Col == band[n-1].Col+1) {
			n++
		}
		ch.listColumns(t.Shapes, band[:n], s.hi-s.lo)
		ch.listRows()
		f(ch)
		band = band[n:]
	}
}

func (ch *chunk[F]) listColumns(shapes []tiling.Shape, tiles []tiling.Tile, rows int) {
	cols := ch.colRoom[:0]
	ch.rowPtr = append(ch.rowPtr[:0], 0)
	for i := range rows {
		if ch.full && i > 0 {
			cols = append(cols, cols[:ch.rowPtr[1]]...)
		} else {
			for _, tile := range tiles {
				for word := shapes[tile.Shape][i]; word != 0; word &= word - 1 {
					cols = append(cols, tile.Col*tiling.Side+int32(bits.TrailingZeros32(word)))
				}
			}
		}
		ch.rowPtr = append(ch.rowPtr, int32(len(cols)))
	}
	ch.cols, ch.onward = cols, cols
}

func (ch *chunk[F]) listRows() {
	ch.rows = ch.rowRoom[:len(ch.cols)]
	for i, end := range ch.rowPtr[1:] {
		rows, row := ch.rows[ch.rowPtr[i]:end], int32(ch.first+i)
		for e := range rows {
			rows[e] = row
		}
	}
}

// pairs returns the query and the key of each entry.
func (ch *chunk[F]) pairs() (queries, keys []int32) {
	if ch.transposed {
		return ch.cols, ch.rows
	}
	return ch.rows, ch.cols
}

// sides returns the table that the rows of ch index, and the one that its columns do.
func (ch *chunk[F]) sides(byQuery, byKey cpu.Dense[F]) (byRow, byCol cpu.Dense[F]) {
	if ch.transposed {
		return byKey, byQuery
	}
	return byQuery, byKey
}

// number returns the place of entry e among the values of the mask's pattern.
func (ch *chunk[F]) number(e int) int { return ch.structure.Number(ch.start + int32(e)) }

// values returns one of the chunk's arrays of a number for each entry.
func (ch *chunk[F]) values(which int) []F { return ch.room[which][:len(ch.cols)] }

// dots sets each entry of out to alpha times the product of its query's row of
// byQuery and its key's row of byKey.
func (ch *chunk[F]) dots(out []F, alpha F, byQuery, byKey cpu.Dense[F], width int) {
	a, b := ch.sides(byQuery, byKey)
	switch n := int(ch.rowPtr[1]); {
	case width == 0:
		clear(out)
	case ch.full:
		simd.Pack(ch.packed[:], strided(b, int(ch.cols[0])).T(), width, n)
		simd.Gemm(cpu.Dense[F]{Data: out, Stride: n}, alpha, strided(a, ch.first), ch.packed[:], 0, tiling.Side, n, width)
	default:
		simd.Dots(out, alpha, a, ch.rows, b, ch.onward, 0, width)
	}
}

// addProduct adds alpha·a·x to y, where a has the entries of ch and the given values,
// but for the gaps, whose values are 0.
func (ch *chunk[F]) addProduct(y cpu.Dense[F], alpha F, values []F, g gaps, x cpu.Dense[F], width int) {
	switch n := int(ch.rowPtr[1]); {
	case width == 0 || len(g) == len(values):
	case ch.full && (len(g) == 0 || finiteRows(x, ch.cols[:n], width)):
		simd.Pack(ch.packed[:], strided(x, int(ch.cols[0])), n, width)
		simd.Gemm(y.From(ch.first, 0), alpha, cpu.Strided[F]{Data: values, RowStride: n, ColStride: 1}, ch.packed[:], 1, tiling.Side, width, n)
	default:
		ch, values = ch.without(g, values)
		simd.SpMM(y.From(ch.first, 0), alpha, cpu.Sparse[F]{RowPtr: ch.rowPtr, ColIdx: ch.onward, Values: values}, x, 1, width, false)
	}
}

// strided returns the rows of d from the given one on.
func strided[F num.Native](d cpu.Dense[F], row int) cpu.Strided[F] {
	return cpu.Strided[F]{Data: d.From(row, 0).Data, RowStride: d.Stride, ColStride: 1}
}
