package spmm

import (
	"strconv"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

var tiledKernels cuda.Module

// runsTiled tells whether the GPU has the tiled kernels.
func runsTiled(c *core.Call) bool { return c.OnHopper(&tiledKernels, "spmm_staged_256_rows_f32") }

// tiledVariant is a kernel of tiled.cu. An SM has room for one block of it.
type tiledVariant struct {
	types                []num.Type
	family               string
	width, stages, warps int
	// The nanoseconds of an H200's SM for a piece, for a tile, and for 1,000 entries.
	perPiece, perTile, perEntries int
}

//cuda:shared
var tiledVariants = []tiledVariant{
	{onlyFloat32, "staged", 256, 2, 18, 2500, 620, 4850},
	{onlyFloat32, "tensor", 64, 3, 12, 1500, 1150, 50},
	{onlyFloat32, "tensor", 128, 2, 12, 2000, 1950, 150},
	{halfPrecision, "tensor", 64, 4, 12, 1500, 360, 50},
	{halfPrecision, "tensor", 128, 4, 12, 1200, 530, 40},
	{halfPrecision, "tensor", 256, 4, 12, 1200, 720, 40},
}

// inPlanes tells whether v takes an x of type t as planes.
func (v tiledVariant) inPlanes(t num.Type) bool { return v.family == "tensor" && t == num.Float32 }

// sharedBytes is the size of the Stages of tiled.cuh.
func (v tiledVariant) sharedBytes(t num.Type) int {
	const barrier, runs = 8, 16
	element := t.Size()
	if v.inPlanes(t) {
		element = planes * num.BFloat16.Size()
	}
	return v.stages * (sparse.TileCols*v.width*element + sparse.WindowRows*(sparse.TileCols*t.Size()+sparse.PackBytes+runs) + barrier)
}

//cuda:shared
type tiledArgs struct {
	source                             cuda.TensorMap
	windows                            sparse.DeviceWindows
	restPtr, number, values            cuda.Ptr
	y, x                               sparse.Dense
	batch                              core.Batch[[4][layout.MaxRank]int64]
	parts                              cuda.Ptr
	itemStep, width, pitch             int64
	rows, splits, slabs, items, pieces uint32
	_                                  [60]byte // to a multiple of 64
}

// queueTiled computes p by the tiles of w, after the gather kernel has summed the rest.
func (p product) queueTiled(c *core.Call, w sparse.Windows, plan tiledPlan) {
	t, pitch := p.x.Type, p.paddedWidth()
	if !p.mappable() {
		p.x = pointwise.Restride(c, p.x, t, pitch)
	}
	order := "rows"
	if !p.a.Values.Present() {
		w.Number = core.View{}
	} else if p.a.Values.Step(-1) != 1 {
		p.a.Values = pointwise.Restride(c, p.a.Values, t, p.a.Entries)
	}
	if w.Number.Present() {
		order = "columns"
	}
	var parts core.View
	if plan.joined || w.Rest.Entries > 0 {
		parts = c.Scratch(num.Float32, plan.splits, p.items.Len()*p.a.Rows, pitch)
	}
	if c.Err() != nil {
		return
	}
	if w.Rest.Entries > 0 {
		p.sumRest(c, w, parts)
	}

	args := tiledArgs{
		windows: w.Device(), restPtr: w.Rest.RowPtr.Ptr(), number: w.Number.Ptr(), values: p.a.Values.Ptr(), x: sparse.DenseOf(p.x),
		parts: parts.Ptr(), width: int64(p.width()), pitch: int64(pitch), rows: uint32(p.a.Rows),
		splits: uint32(plan.splits), slabs: uint32(num.CeilDiv(p.width(), plan.width)), items: uint32(p.items.Len()), pieces: uint32(plan.pieces),
	}
	if !plan.joined {
		args.y = sparse.DenseOf(p.y)
	}
	source := p.mapSource(c, plan.tiledVariant, &args)
	args.batch = core.NewBatch[[4][layout.MaxRank]int64](p.items.Layouts(p.a.Values, p.y, p.x, source)...)
	grid := cuda.Grid{Blocks: min(plan.pieces, c.GPU().SMs), Threads: 32 * plan.warps, Shared: plan.sharedBytes(t), Dependent: true}
	core.Launch(c, &tiledKernels, "spmm_"+plan.family+"_"+strconv.Itoa(plan.width)+"_"+order+"_"+t.String(), grid, args)
	if plan.joined {
		p.join(c, parts, w.RowPtr)
	}
}

// mapSource describes to TMA what v takes of x, and returns that.
func (p product) mapSource(c *core.Call, v tiledVariant, args *tiledArgs) core.View {
	source, count, planeStep := p.x, 1, 0
	if v.inPlanes(p.x.Type) {
		source, planeStep = p.planes(c)
		count = planes
	}
	if c.Err() != nil {
		return p.x
	}
	box := cuda.Box{Rows: sparse.TileCols, Cols: v.width}
	if v.family == "tensor" {
		box.Cols, box.Swizzled = sparse.LineBytes/source.Type.Size(), true
	}
	source.Shape[source.Rank-1] = p.width() // The padding of planes holds anything.
	step, _ := source.ItemSteps(2)
	args.source, args.itemStep = c.MapMatrices(source, count, planeStep, box), int64(step)
	return source
}

// paddedWidth returns the width in whole packs.
func (p product) paddedWidth() int {
	pack := sparse.PackBytes / p.x.Type.Size()
	return num.CeilDiv(p.width(), pack) * pack
}

// mappable tells whether TMA can read x where it is.
func (p product) mappable() bool {
	step, steps := p.x.ItemSteps(2)
	return sparse.InPacks(p.x) && (p.x.Step(-2) >= p.width() || p.a.Cols == 1) && steps < 1<<31 && step < 1<<36
}

// sumRest queues the sums of the rows of rest that have entries, into the first of parts.
func (p product) sumRest(c *core.Call, w sparse.Windows, parts core.View) {
	rest := w.Rest
	if p.a.Values.Present() {
		p.a.Values = p.ordered(c, rest.Number, w.Number)
	}
	rest.Number = core.View{}
	p.x.Shape[p.x.Rank-1], p.y.Shape[p.y.Rank-1] = parts.Size(-1), parts.Size(-1)
	p.y = parts.With(layout.RowMajor(p.y.Dims()...))
	p.alpha, p.beta, p.reduction = 1, 0, Sum
	p.pick(c.GPU(), rest, true).launch(c, rest.WithoutEmptyRows())
}
