package csr

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

var buildKernels cuda.Module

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
	count           sparse.Count
	values          sparse.Values
	grid            sparse.Dense
	batch           core.Batch[[2][layout.MaxRank]int64]
	blocks, toDense int32
}

func (m move) queueCUDA(c *core.Call, s sparse.Structure) {
	grid := sparse.EachOf(s.Entries)
	args := moveArgs{
		s.Device(), s.Count(), sparse.ValuesOf(m.a.Values), sparse.DenseOf(m.grid),
		core.NewBatch[[2][layout.MaxRank]int64](m.items.Layouts(m.a.Values, m.grid)...), int32(grid.Blocks), sparse.Flag(m.toDense),
	}
	grid.Blocks *= m.items.Len()
	core.Launch(c, &buildKernels, "move_"+m.grid.Type.String(), grid, args)
}
