package csr

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

var buildKernels cuda.Module

//cuda:shared
type edgeArgs struct {
	i, j, order, sortedRows, firsts, entryRows, entryCols, entries cuda.Ptr
	n                                                              int64
	rows, cols                                                     uint32
}

// buildCUDA sorts the edges by column and then, stably, by row, and keeps the
// first of each run of equal ones.
func (e edges) buildCUDA(c *core.Call) (rowPtr, colIdx core.Array) {
	n := e.i.Len()
	keys, byColumn, sortedRows, order := c.Scratch(num.Int32, n+1), c.Scratch(num.Int32, n), c.Scratch(num.Int32, n), c.Scratch(num.Int32, n)
	args := edgeArgs{
		i: e.i.Ptr(), j: e.j.Ptr(), n: int64(n), sortedRows: sortedRows.Ptr(), firsts: keys.Ptr(), entries: e.entries.Ptr(),
		rows: uint32(e.rows), cols: uint32(e.cols),
	}
	launch := func(name string) { core.Launch(c, &buildKernels, name, sparse.EachOf(n+1), args) }
	c.Clear(keys.With(keys.Narrow(0, 0, 1)))
	launch("edges_check")
	if k := n - int(element(c, keys, 0)); k < n {
		c.Fail(e.outside(k, element(c, e.i, k), element(c, e.j, k)))
	}

	sparse.Sort(c, sortedRows, byColumn, e.j, core.View{}, e.cols)
	args.order = byColumn.Ptr()
	launch("edges_rows")
	sparse.Sort(c, sortedRows, order, keys.With(keys.Narrow(0, 0, n)), byColumn, e.rows)
	args.order = order.Ptr()
	launch("edges_firsts")
	sparse.Scan(c, keys)

	count := int(element(c, keys, n))
	rowPtr, pointers := c.Alloc(num.Int32, e.rows+1)
	colIdx, columns := c.Alloc(num.Int32, count)
	entryRows := byColumn.With(byColumn.Narrow(0, 0, count))
	args.entryRows, args.entryCols = entryRows.Ptr(), columns.Ptr()
	launch("edges_keep")
	sparse.RowPointers(c, pointers, entryRows)
	return rowPtr, colIdx
}

// element downloads one element of a vector. It is 0 if c has failed.
func element(c *core.Call, v core.View, k int) int32 {
	var value [1]int32
	core.Download(c, value[:], v.With(v.Narrow(0, k, k+1)))
	return value[0]
}

//cuda:shared
type pickArgs struct {
	x                 sparse.Dense
	pointers, columns cuda.Ptr
	rows, cols, k     int64
}

// pickCUDA is like pickCPU.
func (s selection) pickCUDA(c *core.Call, pointers, columns core.View) {
	const warp = 32
	rows := s.x.Size(0)
	core.Launch(c, &buildKernels, "pick_"+s.x.Type.String(), sparse.EachOf(rows*warp),
		pickArgs{sparse.DenseOf(s.x), pointers.Ptr(), columns.Ptr(), int64(rows), int64(s.x.Size(1)), int64(s.k)})
}

//cuda:shared
type moveArgs struct {
	rows            sparse.Rows
	values          sparse.Values
	grid            sparse.Dense
	batch           core.Batch[[2][layout.MaxRank]int64]
	blocks, toDense int32
}

func (m move) queueCUDA(c *core.Call, s sparse.Structure) {
	grid := sparse.EachOf(s.Entries)
	args := moveArgs{
		s.Device(), sparse.ValuesOf(m.a.Values), sparse.DenseOf(m.grid),
		core.NewBatch[[2][layout.MaxRank]int64](m.items.Layouts(m.a.Values, m.grid)...), int32(grid.Blocks), sparse.Flag(m.toDense),
	}
	grid.Blocks *= m.items.Len()
	core.Launch(c, &buildKernels, "move_"+m.grid.Type.String(), grid, args)
}
