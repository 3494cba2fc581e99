package sparse

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
)

var edgesKernels cuda.Module

// edgeList is Edges, as a kernel takes it. See edges.cuh.
type edgeList struct {
	i, j, entries, findings cuda.Ptr
	rowCheck, colCheck      core.IndexCheck
	n, rows, cols, _        uint32
}

// list returns e for a kernel, which tells of a bad edge in the findings, or without any reports it as a bad index.
func (e Edges) list(c *core.Call, findings cuda.Ptr) edgeList {
	l := edgeList{i: e.I.Ptr(), j: e.J.Ptr(), entries: e.Entries.Ptr(), findings: findings, n: uint32(e.I.Len()), rows: uint32(e.Rows), cols: uint32(e.Cols)}
	if findings == 0 {
		l.rowCheck, l.colCheck = c.CheckIndex("i", e.Rows), c.CheckIndex("j", e.Cols)
	}
	return l
}

//cuda:shared
type edgesArgs struct {
	edges                       edgeList
	sorted                      struct{ rows, order cuda.Ptr }
	stretches                   stretches
	entryRows, entryCols, count cuda.Ptr
}

// sortCUDA sorts the edges by column and then, stably, by row, and keeps the first of each run of equal ones.
func (e Edges) sortCUDA(c *core.Call, list edgeList, rowPtr, colIdx core.View) {
	n := e.I.Len()
	rows, byColumn, sortedRows, order := c.Scratch(num.Int32, n), c.Scratch(num.Int32, n), c.Scratch(num.Int32, n), c.Scratch(num.Int32, n)
	Sort(c, sortedRows, byColumn, e.J, core.View{}, e.Cols)
	args := edgesArgs{edges: list}
	args.sorted.rows, args.sorted.order = rows.Ptr(), byColumn.Ptr()
	core.Launch(c, &edgesKernels, "edges_rows", eachAfter(n), args)
	Sort(c, sortedRows, order, rows, byColumn, e.Rows+1)

	var grid cuda.Grid
	args.sorted.rows, args.sorted.order = sortedRows.Ptr(), order.Ptr()
	args.stretches, grid = stretchesOf(c, n, 2*n)
	args.entryRows, args.entryCols, args.count = rows.Ptr(), colIdx.Ptr(), c.Scratch(num.Int32, 1).Ptr()
	for _, name := range scanKernels("edges", grid) {
		core.Launch(c, &edgesKernels, name, grid, args)
	}
	rowPointers(c, rowPtr, rows, Count{args.count})
}
