package transform

import (
	"slices"
	"sort"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/philox"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// below returns a count that may be absent, within [0, capacity].
func below(count core.View, capacity int) int {
	if !count.Present() {
		return capacity
	}
	return max(0, min(int(core.Slice[int32](count)[0]), capacity))
}

func (f Filter) labelCPU(c *core.Call, nodes core.View) {
	inRange, repeated := c.CheckHostIndex("nodes", f.From.Rows), c.CheckOnHost(repeatedNode, 0)
	c.Run(func() {
		labels := core.Slice[int32](f.labels)
		for place, node := range core.Slice[int32](nodes)[:below(f.Count, nodes.Len())] {
			switch {
			case node == -1 || !inRange.Allows(node):
			case labels[node] >= 0:
				repeated.Allows(node)
			default:
				labels[node] = int32(place)
			}
		}
	})
}

// test returns the function that tells whether f keeps an entry.
func (f Filter) test() func(row, col int32, number int) bool {
	switch {
	case f.Mask.Present() && f.Mask.Type == num.Float64:
		mask := core.Slice[float64](f.Mask)
		return func(_, _ int32, number int) bool { return mask[number] != 0 }
	case f.Mask.Present():
		mask := core.Slice[float32](f.Mask)
		return func(_, _ int32, number int) bool { return mask[number] != 0 }
	case f.labels.Present():
		labels := core.Slice[int32](f.labels)
		return func(row, col int32, _ int) bool { return labels[row] >= 0 && labels[col] >= 0 }
	case !f.Draw.Present():
		return func(int32, int32, int) bool { return true }
	}
	state, ids := core.Slice[int32](f.Draw), core.Slice[int32](f.IDs)
	return func(row, col int32, _ int) bool {
		if ids != nil {
			row, col = ids[row], ids[col]
		}
		if f.Undirected {
			row, col = min(row, col), max(row, col)
		}
		counter, key := [4]uint32{uint32(row), uint32(col), uint32(state[2]), uint32(state[3])}, [2]uint32{uint32(state[0]), uint32(state[1])}
		return uint64(philox.Block(counter, key)[0]) >= f.Threshold
	}
}

func (f Filter) onCPU(c *core.Call, s sparse.Structure, to kept) {
	const work = 8 // An entry costs about as much as this many multiply-adds.
	// each calls visit with the entries that a row will have, in order.
	each := func(visit func(row, place int, col int32, number int), skips func(row int) bool) {
		from, keeps, looped := s.Host(), f.test(), 0
		if f.Loops {
			looped = below(f.Count, s.Rows)
		}
		from.Each(work, func(row int, lo, hi int32) {
			if skips(row) {
				return
			}
			loop, hasLoop := 0, row >= looped
			if !hasLoop {
				loop, hasLoop = slices.BinarySearch(from.ColIdx[lo:hi], int32(row))
			}
			for e, place := lo, 0; e <= hi; e++ {
				if !hasLoop && int(e-lo) == loop {
					visit(row, place, int32(row), s.Entries+row)
					place++
				}
				if e == hi {
					break
				}
				if keeps(int32(row), from.ColIdx[e], from.Number(e)) {
					visit(row, place, from.ColIdx[e], from.Number(e))
					place++
				}
			}
		})
	}
	c.Run(func() {
		lengths, labels := core.Slice[int32](to.rowPtr), core.Slice[int32](f.labels)
		clear(lengths)
		each(func(row, _ int, _ int32, _ int) { lengths[row]++ }, func(row int) bool { return labels != nil && labels[row] < 0 })
	})
	sparse.ScanLengths(c, to.rowPtr, f.Capacity)
	c.Run(func() {
		starts, labels := core.Slice[int32](to.rowPtr), core.Slice[int32](f.labels)
		rows, cols, numbers := core.Slice[int32](to.rows), core.Slice[int32](to.cols), core.Slice[int32](to.numbers)
		each(func(row, place int, col int32, number int) {
			place += int(starts[row])
			if cols[place] = col; labels != nil {
				rows[place], cols[place] = labels[row], labels[col]
			}
			if numbers != nil {
				numbers[place] = int32(number)
			}
		}, func(row int) bool { return starts[row] == starts[row+1] })
	})
}

func (t top) onCPU(c *core.Call) {
	taken := c.Scratch(num.Int32, t.from.Rows)
	c.Clear(taken)
	c.Run(func() {
		from, lengths := t.from.Host().RowPtr, core.Slice[int32](t.rowPtr)
		for graph := range t.from.Rows {
			lengths[graph] = t.quota.of(from[graph+1] - from[graph])
		}
	})
	sparse.ScanLengths(c, t.rowPtr, t.nodes.Len())
	c.Run(func() {
		from, starts, taken := t.from.Host(), core.Slice[int32](t.rowPtr), core.Slice[int32](taken)
		nodes, colIdx := core.Slice[int32](t.nodes), core.Slice[int32](t.colIdx)
		for _, e := range core.Slice[int32](t.order) {
			graph := sort.Search(t.from.Rows, func(g int) bool { return from.RowPtr[g+1] > e })
			if graph == t.from.Rows {
				continue
			}
			if place := starts[graph] + taken[graph]; place < starts[graph+1] {
				nodes[place], colIdx[place] = from.ColIdx[e], place
				taken[graph]++
			}
		}
	})
}
