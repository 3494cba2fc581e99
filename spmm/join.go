package spmm

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

var joinKernels cuda.Module

// planes is the bfloat16 thirds that make a float32. See internal/kernel/thirds.cuh.
const planes = 3

//cuda:shared
var restVariants = []variant{
	{halfPrecision, "rest_packs", 2, 4, 768},
	{halfPrecision, "rest_packs", 4, 4, 768},
	{halfPrecision, "rest_packs", 8, 8, 640},
	{halfPrecision, "rest_packs", 16, 8, 640},
}

//cuda:shared
type orderArgs struct {
	places, number  cuda.Ptr
	values          sparse.Values
	batch           core.Batch[[1][layout.MaxRank]int64]
	dst             cuda.Ptr
	entries, blocks uint32
}

// ordered returns a copy of the values at the given places, to which number applies if it is present.
// Items that share their values still do.
func (p product) ordered(c *core.Call, places, number core.View) core.View {
	values, entries := p.a.Values, places.Len()
	items := values.Leading(1).Distinct(0)
	dst := c.Scratch(values.Type, append(items.Dims(), entries)...)
	grid := sparse.EachOf(entries)
	args := orderArgs{places.Ptr(), number.Ptr(), sparse.ValuesOf(values), core.NewBatch[[1][layout.MaxRank]int64](items), dst.Ptr(), uint32(entries), uint32(grid.Blocks)}
	grid.Blocks, grid.Dependent = grid.Blocks*items.Len(), true
	core.Launch(c, &joinKernels, "spmm_order_"+values.Type.String(), grid, args)
	return p.items.Broadcast(dst, entries)
}

//cuda:shared
type planesArgs struct {
	x                       sparse.Dense
	batch                   core.Batch[[1][layout.MaxRank]int64]
	planes                  cuda.Ptr
	width, pitch, planeStep int64
	rows, blocks, lanes, _  uint32
}

// planes splits x, which can be read in packs. It returns the first plane, and the step to the next.
func (p product) planes(c *core.Call) (first core.View, step int) {
	items, pitch := p.x.Leading(2).Distinct(0), num.CeilDiv(p.width(), 8)*8
	plane := layout.RowMajor(append(items.Dims(), p.a.Cols, pitch)...)
	all := c.Scratch(num.BFloat16, planes, plane.Len())
	lanes := sparse.LanesFor(p.width(), 8, 1, 256)
	grid := sparse.EachOf(p.a.Cols * lanes)
	args := planesArgs{
		x: sparse.DenseOf(p.x), batch: core.NewBatch[[1][layout.MaxRank]int64](items), planes: all.Ptr(),
		width: int64(p.width()), pitch: int64(pitch), planeStep: int64(plane.Len()), rows: uint32(p.a.Cols), blocks: uint32(grid.Blocks), lanes: uint32(lanes),
	}
	grid.Blocks, grid.Dependent = grid.Blocks*items.Len(), true
	core.Launch(c, &joinKernels, "spmm_planes", grid, args)
	return p.items.Broadcast(all.With(plane), p.a.Cols, pitch), plane.Len()
}

//cuda:shared
type joinArgs struct {
	parts, ptr                               cuda.Ptr
	y                                        sparse.Dense
	batch                                    core.Batch[[1][layout.MaxRank]int64]
	width, pitch, splitStep                  int64
	alpha, beta                              float32
	rows, splits, blocks, lanes, alignedY, _ uint32
}

// join finishes p from parts, which is [splits, rows of all items, padded width].
func (p product) join(c *core.Call, parts, rowPtr core.View) {
	lanes := sparse.LanesFor(p.width(), 4, 1, 256)
	grid := sparse.EachOf(p.a.Rows * lanes)
	args := joinArgs{
		parts: parts.Ptr(), y: sparse.DenseOf(p.y), batch: core.NewBatch[[1][layout.MaxRank]int64](p.items.Layouts(p.y)...),
		width: int64(p.width()), pitch: int64(parts.Size(2)), splitStep: int64(parts.Step(0)), alpha: float32(p.alpha), beta: float32(p.beta),
		rows: uint32(p.a.Rows), splits: uint32(parts.Size(0)), blocks: uint32(grid.Blocks), lanes: uint32(lanes), alignedY: uint32(sparse.Flag(sparse.InPacks(p.y))),
	}
	if p.reduction == Mean {
		args.ptr = rowPtr.Ptr()
	}
	grid.Blocks, grid.Dependent = grid.Blocks*p.items.Len(), true
	core.Launch(c, &joinKernels, "spmm_join_"+p.y.Type.String(), grid, args)
}
