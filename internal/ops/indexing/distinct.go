package indexing

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

// Distinct is an index in which only the last of equal ones counts. It has been
// sorted once, so each move by it is one pass over the items.
type Distinct struct{ winners core.View }

// Unique returns an index that is known to have no repeats along its axis. It may have the
// items' shape. Its elements are in range, or −1 for an item that does not count.
func Unique(index core.View) Distinct { return Distinct{index} }

// Merge returns the rows of a matrix of items summed by their index, which is a vector of
// values below bound. Each sum is where its index counts, and the other rows are zero.
func Merge(c *core.Call, items, index core.View, bound int) (sums core.View, d Distinct) {
	n := index.Len()
	// Row 0 takes the items whose index is out of range.
	sums = c.Scratch(items.Type, n+1, items.Size(1))
	if pointwise.Fill(c, sums, 0); n > 0 && c.Err() == nil {
		// Only what the index names is written and read, so rowOf needs no clearing.
		rowOf, targets := c.Scratch(num.Int32, bound), c.Scratch(num.Int32, n)
		numbers := problem{rowOf, core.Constant(c, ids.Range(1, n+1)), index, 0}
		d.winners = numbers.lists(c).sort(c).winners(c)
		d.Scatter(c, rowOf, numbers.items, 0)
		Gather(c, targets, rowOf, index, 0)
		targets, _ = Spread(targets, items.Dims(), 0)
		ScatterAdd(c, sums, items, targets, 0)
	}
	return sums.With(sums.Narrow(0, 1, n+1)), d
}

// Gather is [Gather] with zeros for the items that do not count.
func (d Distinct) Gather(c *core.Call, items, table core.View, axis int) {
	d.move(c, problem{table: table, items: items, axis: axis}, false)
}

// Scatter is [Scatter] of the items that count.
func (d Distinct) Scatter(c *core.Call, table, items core.View, axis int) {
	d.move(c, problem{table: table, items: items, axis: axis}, true)
}

func (d Distinct) move(c *core.Call, p problem, toTable bool) {
	if p.hasWork(c) {
		p.index, _ = Spread(d.winners, p.items.Dims(), p.axis)
		p.move(c, toTable, true)
	}
}
