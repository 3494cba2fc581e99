package chunk

import (
	"github.com/edgewise-go/edgewise/attention/internal/masks"
	"github.com/edgewise-go/edgewise/attention/internal/tiling"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cpu"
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

// Span is the work of a thread: the rows from Lo up to Hi, and of their entries
// one of several equal parts.
type Span struct{ Lo, Hi, Part, Parts int }

// Spans runs body on several threads, for spans that cover each item once. Where
// they are cut does not depend on the number of threads.
func (w *Walk) Spans(items, parts int, body func(item int, s Span)) {
	work := (w.entries/parts + w.rows + 1) * (w.width + 8)
	parallel.For(items*parts, TaskWork/work, func(from, to int) {
		for task := from; task < to; task++ {
			rows := func(lo, hi int) { body(task/parts, Span{lo, hi, task % parts, parts}) }
			if w.tiles != nil {
				parallel.For(w.rows, tiling.Side, rows)
			} else {
				cpu.ForRows(core.Slice[int32](w.structure.RowPtr), w.width, rows)
			}
		}
	})
}
