package chunk

import (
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
	tiles      *tiling.Tiles // nil to go by structure
	structure  sparse.Structure
	transposed bool
	rows       int
	entries    int
	width      int // the work for an entry
}

// NewWalk returns a walk of m that reads width elements for each entry. It must be
// numbered if [Chunk.Places] is to be called.
func NewWalk(c *core.Call, m *masks.Mask, transposed, numbered bool, width int) *Walk {
	queries, keys := m.Dims()
	w := &Walk{transposed: transposed, rows: queries, entries: m.Entries(), width: width}
	if transposed {
		w.rows = keys
	}
	switch {
	case m.MadeAsTiles() && !numbered:
		w.tiles = m.Tiles(c, transposed)
	case transposed:
		w.structure = m.Operand(c).T().Structure(c)
	default:
		w.structure = m.Operand(c).Structure(c)
	}
	return w
}

// Span is the work of a thread: the rows from Lo up to Hi of the items from Item up to End, and of
// their entries one of several equal parts.
type Span struct{ Item, End, Lo, Hi, Part, Parts int }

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
			if w.tiles != nil {
				parallel.For(w.rows, tiling.Side, rows)
			} else {
				cpu.ForRows(core.Slice[int32](w.structure.RowPtr), width, rows)
			}
		}
	})
}
