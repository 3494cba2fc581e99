package chunk

import (
	"iter"

	"github.com/edgewise-go/edgewise/attention/internal/masks"
	"github.com/edgewise-go/edgewise/attention/internal/tiling"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cpu"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/parallel"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// TaskWork is the number of elements that is worth handing to another thread.
const TaskWork = 1 << 17

// Walk is a mask, or its transpose, in the form that the CPU goes through.
type Walk struct {
	planes     []plane // nil to go by structure
	planeOf    func(item int) int
	structure  sparse.Structure
	transposed bool
	rows       int
	entries    int
	width      int // the work for an entry
}

// plane is the tiles that some items go through. Those of a mask on the device are listed band by band,
// and get their shapes from its ranges.
type plane struct {
	*tiling.Tiles
	ranges     *tiling.Ranges
	appendBand func(dst []tiling.Tile, band int) []tiling.Tile
}

// NewWalk returns a walk of m that reads width elements for each entry. It must be
// numbered if [Chunk.Places] is to be called.
func NewWalk(c *core.Call, m *masks.Mask, transposed, numbered bool, width int) *Walk {
	queries, keys := m.Dims()
	w := &Walk{planeOf: func(int) int { return 0 }, transposed: transposed, rows: queries, entries: m.Entries(), width: width}
	if transposed {
		w.rows = keys
	}
	switch {
	case m.MadeAsTiles() && !numbered:
		w.planes = []plane{{Tiles: m.Tiles(c, transposed)}}
	case transposed:
		w.structure = m.Operand(c).T().Structure(c)
	default:
		w.structure = m.Operand(c).Structure(c)
	}
	return w
}

// NewWalkOfArrays is [NewWalk] for a mask on the device. It queues the finding of its tiles.
func NewWalkOfArrays(c *core.Call, a masks.Arrays, planeOf func(item int) int, transposed bool, width int) *Walk {
	w := &Walk{planes: make([]plane, a.Len()), planeOf: planeOf, transposed: transposed, rows: a.Ranges.Size(-2), width: width}
	if transposed {
		w.rows = a.Keys
	}
	c.Run(func() {
		parallel.ForLight(len(w.planes), 1, func(i, _ int) {
			p := &w.planes[i]
			p.ranges = a.OnHost(i)
			outline := p.ranges.Outline()
			if p.appendBand = outline.AppendBand; transposed {
				p.appendBand = outline.Transposed()
			}
			if i == 0 {
				w.entries = outline.Tiles * min(w.rows, tiling.Side) * tiling.Side // a guess, which only sizes the tasks
			}
		})
	})
	return w
}

// Span is the work of a thread: the rows from Lo up to Hi of the items from Item up to End, and of
// their entries one of several equal parts.
type Span struct{ Item, End, Lo, Hi, Part, Parts int }

// ByPlane cuts s where its items have different entries.
func (w *Walk) ByPlane(s Span) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		for part := s; part.Item < s.End; part.Item = part.End {
			for part.End = part.Item + 1; part.End < s.End && w.planeOf(part.End) == w.planeOf(part.Item); {
				part.End++
			}
			if !yield(part) {
				return
			}
		}
	}
}

// Spans runs body on several threads, for spans that cover each item once, so many together. Where
// they are cut does not depend on the number of threads.
func (w *Walk) Spans(items, together, parts int, body func(Span)) {
	// Beside its products an entry costs as much as so many elements. A span has as many entries as suit
	// one item, which keeps the prefetches going, unless that makes too few for the threads.
	const fixed, enough = 32, 64
	size, work := w.entries/parts+w.rows+1, (w.width+fixed)*together
	width := max(w.width, min(work, enough*TaskWork/size))
	parallel.For(num.CeilDiv(items, together)*parts, TaskWork/(size*work), func(from, to int) {
		for task := from; task < to; task++ {
			item := task / parts * together
			rows := func(lo, hi int) { body(Span{item, min(item+together, items), lo, hi, task % parts, parts}) }
			if w.planes != nil {
				parallel.For(w.rows, tiling.Side, rows)
			} else {
				cpu.ForRows(core.Slice[int32](w.structure.RowPtr), width, rows)
			}
		}
	})
}
