package sddmm

import (
	"slices"
	"strconv"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

var tiledKernels cuda.Module

//cuda:shared
const (
	stagedThreads     = 512
	tensorCoreThreads = 384
	longestChunk      = 64 // tiles of a block
	mostStages        = 6
	controlBytes      = 1024
	// pickedPitch puts the rows that a warp reads at once in different banks.
	pickedPitch = sparse.TileCols + 2
	// lineCols is how many columns of half precision fill a line.
	lineCols = 64
)

// stagedVariant is a compiled form of the kernel in staged.cuh.
type stagedVariant struct {
	packs  int // of each row, that a lane has in a pass
	stages int
}

//cuda:shared
var stagedVariants = []stagedVariant{{4, 6}, {6, 4}, {8, 3}}

func (v stagedVariant) passWidth() int { return 32 * v.packs }

// tensorCoreVariant is a compiled form of the kernel in tensorcore.cuh.
type tensorCoreVariant struct {
	t      num.Type
	tiles  int // in one product
	stages int
}

//cuda:shared
var tensorCoreVariants = []tensorCoreVariant{{num.Float32, 2, 6}, {num.Float16, 4, 4}, {num.BFloat16, 4, 4}}

//cuda:shared
type tiledArgs struct {
	maps                       [2]cuda.TensorMap
	windows                    sparse.DeviceWindows
	col                        cuda.Ptr
	s, scales, partial         sparse.Values
	a, b                       sparse.Dense
	batch                      core.Batch[[7][layout.MaxRank]int64]
	alpha, beta                float32
	rows, width, chunk, chunks int32
	_                          [56]byte // to a multiple of 64
}

// tiledLaunch is what sets the two tiled kernels apart.
type tiledLaunch struct {
	name    string
	grid    cuda.Grid // but for its blocks
	chunk   int
	mapped  [2]core.View
	boxes   [2]cuda.Box
	partial core.View
}

// queueTiles queues the entries that are in tiles. The operands are in packs.
func (p product) queueTiles(c *core.Call, w sparse.Windows, onTensorCores bool) {
	var l tiledLaunch
	if onTensorCores {
		l = p.onTensorCores(c, w)
	} else {
		l = p.staged(c, w)
	}
	if c.Err() != nil {
		return
	}
	_, col := p.s.Stored(c)
	args := tiledArgs{
		windows: w.Device(), col: col.Ptr(), s: sparse.ValuesOf(p.s.Values), scales: sparse.ValuesOf(p.scales), partial: sparse.ValuesOf(l.partial),
		a: sparse.DenseOf(p.a), b: sparse.DenseOf(p.b), alpha: float32(p.alpha), beta: float32(p.beta),
		rows: int32(p.s.Rows), width: int32(p.width()), chunk: int32(l.chunk), chunks: int32(num.CeilDiv(w.Tiles, l.chunk)),
	}
	items := p.items.Layouts(p.s.Values, p.scales, l.partial, p.a, p.b, l.mapped[0], l.mapped[1])
	for i, v := range l.mapped {
		args.maps[i] = c.MapMatrices(v, 1, 0, l.boxes[i])
		// The kernel finds an item in the steps of its map.
		inMap := &items[5+i]
		step, _ := v.ItemSteps(2)
		for axis := range inMap.Rank {
			inMap.Stride[axis] /= step
		}
	}
	args.batch = core.NewBatch[[7][layout.MaxRank]int64](items...)
	l.grid.Blocks, l.grid.Dependent = int(args.chunks)*p.items.Len(), true
	core.Launch(c, &tiledKernels, l.name, l.grid, args)
}

// mappable tells whether TMA reaches the rows of the operands and of their thirds by coordinates of
// 32 bits, and whether the values are under 4 GiB apart.
func (p product) mappable() bool {
	inReach := func(v core.View) bool {
		padded := int64(v.Leading(1).Len()) * int64(v.Size(-1)+lineCols)
		return (v.Step(-2) != 0 || v.Size(-2) == 1) && v.Size(-1) < 1<<28 && max(int64(v.Span()), padded) < 1<<32
	}
	near := func(v core.View) bool { return !v.Present() || v.Step(-1) < 1<<30 }
	return inReach(p.a) && inReach(p.b) && near(p.s.Values) && near(p.scales)
}

// inPacks returns v, or a copy whose rows are aligned and can be read in whole packs.
func inPacks(c *core.Call, v core.View) core.View {
	if sparse.InPacks(v) {
		return v
	}
	pack := sparse.PackBytes / v.Type.Size()
	return pointwise.Restride(c, v, v.Type, num.CeilDiv(v.Size(-1), pack)*pack)
}

func stagedVariantFor(width int) stagedVariant {
	passWidth := num.CeilDiv(width, num.CeilDiv(width, stagedVariants[len(stagedVariants)-1].passWidth()))
	return stagedVariants[slices.IndexFunc(stagedVariants, func(v stagedVariant) bool { return v.passWidth() >= passWidth })]
}

func (p product) staged(c *core.Call, w sparse.Windows) tiledLaunch {
	v := stagedVariantFor(p.width())
	box := cuda.Box{Rows: sparse.TileCols, Cols: v.passWidth()}
	stageBytes := 4*box.Rows*box.Cols + 12*sparse.WindowRows
	l := tiledLaunch{
		name: "sddmm_staged_" + strconv.Itoa(v.packs), grid: cuda.Grid{Threads: stagedThreads, Shared: v.stages*stageBytes + controlBytes},
		chunk: chunkOf(w.Tiles, p.items.Len(), c.GPU().SMs), mapped: [2]core.View{p.a, p.b}, boxes: [2]cuda.Box{box, box}, partial: p.s.Values,
	}
	if p.width() > v.passWidth() && (p.beta != 0 || p.scales.Present()) {
		l.partial = c.Scratch(num.Float32, p.s.Values.Dims()...)
	}
	return l
}

func tensorCoreVariantFor(t num.Type) tensorCoreVariant {
	return tensorCoreVariants[slices.IndexFunc(tensorCoreVariants, func(v tensorCoreVariant) bool { return v.t == t })]
}

func (p product) onTensorCores(c *core.Call, w sparse.Windows) tiledLaunch {
	const line = sparse.LineBytes
	v := tensorCoreVariantFor(p.a.Type)
	shared := v.stages*line*(sparse.WindowRows+v.tiles*sparse.TileCols) + 4*sparse.WindowRows*pickedPitch + controlBytes
	l := tiledLaunch{
		name: "sddmm_tensorcore_" + v.t.String(), grid: cuda.Grid{Threads: tensorCoreThreads, Shared: shared},
		chunk: chunkOf(w.Tiles, p.items.Len(), c.GPU().SMs), mapped: [2]core.View{p.a, p.b},
		boxes: [2]cuda.Box{{Rows: sparse.WindowRows, Cols: lineCols, Swizzled: true}, {Rows: sparse.TileCols, Cols: lineCols, Swizzled: true}},
	}
	if v.t == num.Float32 {
		l.mapped = [2]core.View{thirds(c, p.a), thirds(c, p.b)}
	}
	return l
}

// chunkOf returns the tiles of a block, such that the blocks make whole waves. The tiles
// in flight are then neighbours, whose rows of b share L2.
func chunkOf(tiles, items, wave int) int {
	waves := num.CeilDiv(tiles*items, wave*longestChunk)
	return min(num.CeilDiv(tiles, max(waves*wave/items, 1)), longestChunk)
}

//cuda:shared
type thirdsArgs struct {
	thirds, from             cuda.Ptr
	rows                     core.Batch[[1][layout.MaxRank]int64]
	eights, rowEights, width int64
}

// thirds splits the float32 v, which is in packs, into bfloat16 scratch, as tiled.cu lays it out.
func thirds(c *core.Call, v core.View) core.View {
	rows, padded := v.Leading(1).Distinct(0), num.CeilDiv(v.Size(-1), lineCols)*lineCols
	to := c.Scratch(num.BFloat16, slices.Concat(rows.Dims(), []int{3 * padded})...)
	eights := rows.Len() * padded / 8
	grid := sparse.EachOf(eights)
	grid.Dependent = true
	core.Launch(c, &tiledKernels, "sddmm_thirds", grid, thirdsArgs{
		to.Ptr(), v.Ptr(), core.NewBatch[[1][layout.MaxRank]int64](rows), int64(eights), int64(padded / 8), int64(v.Size(-1)),
	})
	to.Layout, _ = to.Broadcast(slices.Concat(v.Leading(1).Dims(), []int{3 * padded})...)
	return to
}
