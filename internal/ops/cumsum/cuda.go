package cumsum

import (
	"math/bits"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

var cumsumKernels cuda.Module

//cuda:shared
const (
	threads     = 256
	threadTerms = 16
	slotBytes   = 16
)

//cuda:shared
type rowsArgs struct {
	dst, x, slots cuda.Ptr
	rows, n       int64
	overflow      core.IndexCheck
	tiles, group  uint32 // of a row
	backward      bool
}

// rowsCUDA takes contiguous views.
func rowsCUDA(c *core.Call, dst, x core.View, backward bool) {
	n := x.Size(-1)
	rows, tiles := x.Len()/n, num.CeilDiv(n, threads*threadTerms)
	group := min(1<<bits.Len(uint((n-1)/threadTerms)), threads)
	args := rowsArgs{dst: dst.Ptr(), x: x.Ptr(), rows: int64(rows), n: int64(n), tiles: uint32(tiles), group: uint32(group), backward: backward}
	args.overflow = pointwise.Overflow(c, x.Type)
	if tiles > 1 {
		slots := c.Scratch(num.Int32, 1+2*rows*tiles, slotBytes/num.Int32.Size())
		c.Clear(slots)
		args.slots = slots.Ptr()
	}
	grid := cuda.Grid{Blocks: num.CeilDiv(rows, threads/group) * tiles, Threads: threads}
	core.Launch(c, &cumsumKernels, "cumsum_rows_"+x.Type.String(), grid, args)
}

//cuda:shared
type columnsArgs struct {
	dst, x         cuda.Ptr
	lines          core.Batch[[2][layout.MaxRank]int64]
	count, n       int64
	dstStep, xStep int64
	overflow       core.IndexCheck
	backward       bool
}

// suitsColumns tells whether the lines lie side by side, and are enough for a thread each.
// A thread's sum is a plain one, whose error grows with the length.
func suitsColumns(dst, x core.View, axis int) bool {
	const leastStep, leastLines, longest = 8, 1 << 14, 1 << 12
	n := x.Size(axis)
	return dst.Step(axis) >= leastStep && x.Step(axis) >= leastStep && x.Len()/n >= leastLines && n <= longest
}

func columnsCUDA(c *core.Call, dst, x core.View, axis int, backward bool) {
	lines := []layout.Layout{dst.Drop(axis), x.Drop(axis)}
	order := layout.AxesByStride(lines[0])
	for i, l := range lines {
		lines[i] = layout.Pick(l, order)
	}
	layout.CoalesceAll(lines)
	count := lines[0].Len()
	core.Launch(c, &cumsumKernels, "cumsum_columns_"+x.Type.String(), cuda.Grid{Blocks: num.CeilDiv(count, threads), Threads: threads}, columnsArgs{
		dst.Ptr(), x.Ptr(), core.NewBatch[[2][layout.MaxRank]int64](lines...),
		int64(count), int64(x.Size(axis)), int64(dst.Step(axis)), int64(x.Step(axis)), pointwise.Overflow(c, x.Type), backward,
	})
}
