package csr

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

var rowsKernels cuda.Module

//cuda:shared
type rowArgs struct {
	walk                       sparse.Walk
	dst, a, b, perRow, winners sparse.Values
	batch                      core.Batch[[5][layout.MaxRank]int64]
	stats                      cuda.Ptr
	statRows                   int64
	blocks                     uint32
	op                         rowOp
	transposed, _              int32
}

//cuda:shared
const (
	rowResident   = 768 // threads on an SM
	rowBatch      = 4   // entries that a lane reduces in a round
	spreadEntries = 4   // that a thread writes
)

func (w rowWork) queueCUDA(c *core.Call, pattern sparse.Operand) {
	t := w.perRow.Type
	if w.dst.Values.Present() {
		t = w.dst.Values.Type
	}
	args := rowArgs{
		dst: sparse.ValuesOf(w.dst.Values), a: sparse.ValuesOf(w.a.Values), b: sparse.ValuesOf(w.b.Values),
		perRow: sparse.ValuesOf(w.perRow), winners: sparse.ValuesOf(w.winners),
		batch:    core.NewBatch[[5][layout.MaxRank]int64](w.items.Layouts(w.dst.Values, w.a.Values, w.b.Values, w.perRow, w.winners)...),
		statRows: int64(pattern.Rows), op: w.op, transposed: sparse.Flag(pattern.Transposed()),
	}
	if w.op == softmax || w.op == softmaxGrad {
		args.stats = c.Scratch(t.Compute(), w.items.Len(), pattern.Rows, 2).Ptr()
	}

	if name, ok := reductions[w.op]; ok {
		schedule := sparse.Schedule{Lanes: 1, Batch: rowBatch, Threads: 256, WarpBytes: 8 << 10, Resident: rowResident, Tiles: 1, Items: w.items.Len(), RowBytes: t.Size()}
		var grid cuda.Grid
		args.walk, grid = schedule.Walk(c, pattern.Structure(c), 2*t.Compute().Size())
		core.Launch(c, &rowsKernels, name+t.String(), grid, args)
	}
	if w.dst.Values.Present() {
		grid := sparse.EachOf(num.CeilDiv(pattern.Entries, spreadEntries))
		args.walk, args.blocks = pattern.Direct().Structure(c).Unsplit(), uint32(grid.Blocks)
		grid.Blocks *= w.items.Len()
		core.Launch(c, &rowsKernels, "rows_spread_"+t.String(), grid, args)
	}
}

// reductions names the kernel of each op that first reduces the rows.
var reductions = map[rowOp]string{rowSums: "rows_dot_", softmaxGrad: "rows_dot_", rowMax: "rows_max_", softmax: "rows_exp_"}
