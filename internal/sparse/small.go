package sparse

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
)

var smallKernels cuda.Module

// One block makes a structure of so many entries, and rows.
//
//cuda:shared
const (
	smallEntries = 8192
	smallSide    = 8192
)

func isSmall(rows, entries int) bool { return rows <= smallSide && entries <= smallEntries }

//cuda:shared
type smallArgs struct {
	direct, transposed Rows
	edges              edgeList
}

func launchSmall(c *core.Call, name string, args smallArgs) {
	grid := cuda.Grid{Blocks: 1, Threads: stretchThreads, Shared: 4 * int(args.direct.entries), Dependent: true}
	core.Launch(c, &smallKernels, name, grid, args)
}

// small makes the padded pattern of e, with its plan and its transpose, in one launch and one allocation.
func (e Edges) small(c *core.Call, list edgeList) Pattern {
	const line = LineBytes / 4
	n := e.I.Len()
	s, t := newShared(e.Rows, e.Cols, n, true), &side{plan: new(plan)}
	p, marks := new(plan), 2*Structure{Entries: n}.words()
	parts := [...]struct {
		array  *core.Array
		length int
	}{
		{&s.direct.rowPtr, e.Rows + 1}, {&s.direct.colIdx, n}, {&p.marks, marks}, {&p.order, e.Rows + 1},
		{&t.rowPtr, e.Cols + 1}, {&t.colIdx, n}, {&t.plan.marks, marks}, {&t.plan.order, e.Cols + 1}, {&t.number, n},
	}
	var starts [len(parts) + 1]int
	for k, part := range parts {
		starts[k+1] = starts[k] + num.CeilDiv(part.length, line)*line
	}
	var all core.View
	if s.memory, all = c.AllocIndices(starts[len(parts)]); c.Err() != nil {
		return Pattern{}
	}
	for k, part := range parts {
		*part.array = s.memory.Borrow(all.Narrow(0, starts[k], starts[k]+part.length))
	}
	first := all.Ptr()
	at := func(k int) cuda.Ptr { return first + cuda.Ptr(4*starts[k]) }
	rows := func(k, count int) Rows {
		return Rows{ptr: at(k), col: at(k + 1), ends: at(k + 2), ranks: at(k+2) + cuda.Ptr(2*marks), order: at(k + 3), count: int32(count), entries: int32(n)}
	}
	args := smallArgs{rows(0, e.Rows), rows(4, e.Cols), list}
	args.transposed.number = at(8)
	launchSmall(c, "small_edges", args)
	c.Fence()
	origin := c.Origin(all)
	s.plan.Set(origin, p)
	s.transpose.Set(origin, t)
	return s.own(c, origin)
}

// smallExact is [Edges.Exact] by [Edges.small]. The pattern keeps the room of the repeats, which is little.
func (e Edges) smallExact(c *core.Call) (p Pattern) {
	var found [2]int32 // The first two findings come while the kernel goes on to the plans.
	if c.Await(found[:], func(findings cuda.Ptr) { p = e.small(c, e.list(c, findings)) }); c.Err() != nil {
		return p
	}
	s := p.count.shared
	s.entries, s.padded = int(found[0]), false
	e.refuse(c, int(found[1]))
	if t := s.transpose.Get(c, s.origin, s.memory, nil); t != nil {
		for _, a := range []*core.Array{&s.direct.colIdx, &t.colIdx, &t.number} {
			a.Layout = a.Narrow(0, 0, s.entries)
		}
	}
	return p
}
