// Package sparsegrad keeps the gradient of a table as a list of ids, with a row for each.
// The gradient of an id is the sum of its rows.
//
// The host knows how long the list is, so nothing here waits for the device. The methods
// that take a call trust their arguments, and do nothing once it has failed.
package sparsegrad

import (
	"slices"
	"sync"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/collective"
	"github.com/edgewise-go/edgewise/internal/ops/indexing"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

// Gradient is what autograd.SparseGrad is defined over.
type Gradient struct {
	table  layout.Layout
	mark   core.Array
	shards *collective.Shards

	mu     sync.Mutex
	parts  []part
	closed bool
}

// part is a piece of the list. Its rows have the type of the arithmetic, so that
// half precision is rounded only after their sum.
type part struct{ ids, rows core.Array }

// New makes the empty gradient of a table of type t.
func New(c *core.Call, t num.Type, rows, width int) *Gradient {
	if c.Fail(layout.CheckShape([]int{rows, width})); c.Err() != nil {
		return nil
	}
	mark, v := c.Alloc(t)
	c.Clear(v)
	return &Gradient{table: layout.RowMajor(rows, width), mark: mark}
}

// Table returns the layout of a contiguous table that g is the gradient of.
func (g *Gradient) Table() layout.Layout { return g.table }

// Shards returns nil unless g's table is this rank's rows of a larger one. g may be nil.
func (g *Gradient) Shards() *collective.Shards {
	if g == nil {
		return nil
	}
	return g.shards
}

// SetShards is for a gradient that has just been made.
func (g *Gradient) SetShards(s *collective.Shards) { g.shards = s }

// Mark returns a scalar of the table's type, which stands for g wherever a dense gradient
// would be held, noted as written, spent or scaled. It carries an error if g is unusable.
func (g *Gradient) Mark() core.Array {
	if g == nil || !g.mark.Present() {
		return core.Array{Err: errs.Argument("the sparse gradient is nil, or was not made by NewSparseGrad")}
	}
	return g.mark.Borrow(g.mark.Layout)
}

// Add appends a copy of a vector of ids to g, with the rows that fill writes. The call must
// not fail afterwards, as that would free them.
func (g *Gradient) Add(c *core.Call, ids core.View, fill func(rows core.View)) {
	idArray, idView := c.Alloc(num.Int32, ids.Len())
	rowArray, rows := c.Alloc(g.mark.Type.Compute(), ids.Len(), g.table.Size(1))
	if pointwise.Copy(c, idView, ids); c.Err() == nil {
		fill(rows)
	}
	g.change(c, func(parts *[]part) { *parts = append(*parts, part{idArray, rowArray}) })
}

// Clear empties g.
func (g *Gradient) Clear(c *core.Call) {
	if r := g.recorded(c); r != nil {
		r.adds = false
	}
	g.change(c, closeAll)
}

// List returns all the ids and their rows, which may be g's own memory, and are for reading.
func (g *Gradient) List(c *core.Call) (ids, rows core.View) {
	parts := g.known(c)
	if len(parts) == 1 {
		return c.In("the ids of a sparse gradient", parts[0].ids), c.In("a sparse gradient", parts[0].rows)
	}
	n := 0
	for _, p := range parts {
		n += p.ids.Len()
	}
	ids, rows = c.Scratch(num.Int32, n), c.Scratch(g.mark.Type.Compute(), n, g.table.Size(1))
	ids.Name = "the ids of a sparse gradient"
	for _, p := range slices.Backward(parts) {
		end := n
		if n -= p.ids.Len(); c.Err() == nil {
			pointwise.Copy(c, ids.With(ids.Narrow(0, n, end)), c.In(ids.Name, p.ids))
			pointwise.Copy(c, rows.With(rows.Narrow(0, n, end)), c.In("a sparse gradient", p.rows))
		}
	}
	return ids, rows
}

// Merged returns the sum of each id's rows, in the table's type, and what moves such rows
// to and from the table.
func (g *Gradient) Merged(c *core.Call) (core.View, indexing.Distinct) {
	ids, rows := g.List(c)
	if c.Err() != nil {
		return core.View{Layout: layout.RowMajor(0, 0)}, indexing.Distinct{}
	}
	sums, distinct := indexing.Merge(c, rows, ids, g.table.Size(0))
	if sums.Type == g.mark.Type {
		return sums, distinct
	}
	rounded := c.Scratch(g.mark.Type, sums.Dims()...)
	pointwise.Copy(c, rounded, sums)
	return rounded, distinct
}

// Scale multiplies g by alpha.
func (g *Gradient) Scale(c *core.Call, alpha float64) {
	for _, p := range g.known(c) {
		rows := c.Out("a sparse gradient", p.rows)
		c.Updates(rows)
		pointwise.Scale(c, rows, alpha, rows)
	}
}

// Close frees g. It is safe twice, and on nil.
func (g *Gradient) Close() {
	if g != nil {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.closed = true
		g.mark.Close()
		closeAll(&g.parts)
	}
}

func closeAll(parts *[]part) {
	for _, p := range *parts {
		p.ids.Close()
		p.rows.Close()
	}
	*parts = nil
}

// change calls f on the parts that c works on.
func (g *Gradient) change(c *core.Call, f func(*[]part)) {
	switch r := g.recorded(c); {
	case c.Err() != nil:
	case r != nil:
		f(&r.parts)
	default:
		g.mu.Lock()
		defer g.mu.Unlock()
		if f(&g.parts); g.closed { // A recording may outlive g.
			closeAll(&g.parts)
		}
	}
}

// known returns all the parts that g has when the work of c runs.
func (g *Gradient) known(c *core.Call) (all []part) {
	if r := g.recorded(c); r != nil && r.adds {
		r.adds, r.startsEmpty = false, true
		c.Fail(r.Check())
	}
	g.change(c, func(parts *[]part) { all = slices.Clone(*parts) })
	return all
}
