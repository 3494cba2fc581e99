// Package indexing moves elements between items and the places in a table that
// an index names.
//
// The items and the int32 index have one shape, which is also the table's except
// along one axis. An item belongs at its own position in the table, but with its
// index in place of its position along that axis. An index out of range is
// reported: it gathers zeros, and scatters nothing.
//
// The functions trust their arguments, and do nothing once the call has failed.
package indexing

import (
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

// Spread broadcasts an index to the shape of the items, if it can be. It must
// have as many axes, or be a vector, which then lies along the given axis.
func Spread(index core.View, shape []int, axis int) (core.View, bool) {
	l := index.Layout
	if l.Rank == 1 {
		for range len(shape) - 1 - axis {
			l = l.Insert(l.Rank)
		}
	} else if l.Rank != len(shape) {
		return index, false
	}
	l, ok := l.Broadcast(shape...)
	return index.With(l), ok
}

// problem is the operands of any of the functions.
type problem struct {
	table, items, index core.View
	axis                int
}

// Gather copies each item from the table.
func Gather(c *core.Call, items, table, index core.View, axis int) {
	if p := (problem{table, items, index, axis}); p.hasWork(c) {
		p.move(c, false, false)
	}
}

// Scatter copies each item to the table. Of those that belong in one place, the
// last wins.
func Scatter(c *core.Call, table, items, index core.View, axis int) {
	problem{table, items, index, axis}.moveWinners(c, true)
}

// GatherWinners is [Gather] for the items that would win in [Scatter]. The others are zero.
func GatherWinners(c *core.Call, items, table, index core.View, axis int) {
	problem{table, items, index, axis}.moveWinners(c, false)
}

// ScatterAdd adds each item to the table, and rounds each place once. The order
// of a sum depends only on the back end and the index.
func ScatterAdd(c *core.Call, table, items, index core.View, axis int) {
	p := problem{table, items, index, axis}
	if !p.hasWork(c) {
		return
	}
	switch l := p.lists(c); {
	case c.Err() != nil:
	case c.GPU() != nil:
		l.sort(c).addCUDA(c)
	case l.thin():
		p.addInTurn(c)
	default:
		l.sort(c).addCPU(c)
	}
}

func (p problem) hasWork(c *core.Call) bool { return c.Err() == nil && p.items.Len() > 0 }

// bound is the first index that is out of range.
func (p problem) bound() int { return min(p.table.Shape[p.axis], math.MaxInt32) }

func (p problem) moveWinners(c *core.Call, toTable bool) {
	if !p.hasWork(c) {
		return
	}
	contested := p.items.Shape[p.axis] > 1
	if contested {
		p.index = p.lists(c).sort(c).winners(c)
	}
	p.move(c, toTable, contested)
}

// movement is a copy of each item to or from the table.
type movement struct {
	problem
	// The layouts of the items, of their places at index 0, and of the index, with
	// the fewest axes, in the order of the items' memory.
	layouts [3]layout.Layout
	toTable bool
	vetted  bool // the index is in range, or else −1 for an item to leave out
}

func (p problem) arrange() movement {
	places := p.table.Layout
	places.Shape[p.axis], places.Stride[p.axis] = p.items.Shape[p.axis], 0
	m := movement{problem: p, layouts: [...]layout.Layout{p.items.Layout, places, p.index.Layout}}
	order := layout.AxesByStride(p.items.Layout)
	for i, l := range m.layouts {
		m.layouts[i] = layout.Pick(l, order)
	}
	layout.CoalesceAll(m.layouts[:])
	return m
}

func (p problem) move(c *core.Call, toTable, vetted bool) {
	m := p.arrange()
	m.toTable, m.vetted = toTable, vetted
	switch {
	case c.Err() != nil:
	case c.GPU() != nil:
		m.onCUDA(c)
	default:
		m.onCPU(c)
	}
}

// lists is a problem whose index is taken as lists of entries along the axis.
type lists struct {
	problem
	outer   []int     // the other axes along which the index varies: they number the lists
	inner   []int     // those along which it repeats: they number the columns of an entry
	entries core.View // the index, without the inner axes and with its own last
}

func (p problem) lists(c *core.Call) lists {
	l := lists{problem: p}
	for _, axis := range layout.AxesByStride(p.items.Layout) {
		switch {
		case axis == p.axis:
		case p.index.Stride[axis] == 0:
			l.inner = append(l.inner, axis)
		default:
			l.outer = append(l.outer, axis)
		}
	}
	l.entries = p.index.With(layout.Pick(p.index.Layout, l.entryAxes()))
	if l.entries.Len() > math.MaxInt32 {
		c.Fail(errs.Shape("index has %d elements, and the limit is %d", l.entries.Len(), math.MaxInt32))
	}
	return l
}

func (l lists) entryAxes() []int { return slices.Concat(l.outer, []int{l.axis}) }

// length is that of a list.
func (l lists) length() int { return l.items.Shape[l.axis] }

// layouts returns the table's and the items' layouts of some axes, coalesced.
func (l lists) layouts(axes []int) []layout.Layout {
	both := []layout.Layout{layout.Pick(l.table.Layout, axes), layout.Pick(l.items.Layout, axes)}
	layout.CoalesceAll(both)
	return both
}

// sorted is the entries of all lists, sorted stably by their values. So those
// that belong in one place are adjacent.
type sorted struct {
	lists
	keys  core.View // the values, with bound for those out of range
	order core.View // where each was: list·length + its position in the list
}

func (l lists) sort(c *core.Call) sorted {
	entries := pointwise.Packed(c, l.entries)
	s := sorted{l, c.Scratch(num.Int32, entries.Len()), c.Scratch(num.Int32, entries.Len())}
	switch {
	case c.Err() != nil:
	case c.GPU() != nil:
		s.sortCUDA(c, entries)
	default:
		s.sortCPU(c, entries)
	}
	return s
}

// winners returns the index with −1 for each entry that is out of range, or
// that a later one of its list repeats.
func (s sorted) winners(c *core.Call) core.View {
	winners := c.Scratch(num.Int32, s.keys.Len())
	if c.GPU() != nil {
		s.winnersCUDA(c, winners)
	} else {
		c.Run(func() { s.winnersCPU(core.Slice[int32](winners)) })
	}
	l, stride := layout.Layout{Rank: s.index.Rank, Shape: s.index.Shape}, 1
	for _, axis := range slices.Backward(s.entryAxes()) {
		l.Stride[axis] = stride
		stride *= l.Shape[axis]
	}
	return winners.With(l)
}
