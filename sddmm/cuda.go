package sddmm

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

var sddmmKernels cuda.Module

//cuda:shared
type sampleArgs struct {
	rows        sparse.Rows
	split       sparse.Split
	s, scales   sparse.Values
	a, b        sparse.Dense
	batch       core.Batch[[4][layout.MaxRank]int64]
	width       int64
	alpha, beta sparse.Scalar
}

func (p product) queueCUDA(c *core.Call) {
	w, tiled := p.windows(c)
	if !tiled {
		p.queueGather(c, p.s.Structure(c))
		return
	}
	k := costs{p, c.GPU()}
	p.queueTiled(c, w, k.tensorCores(w.Census) < k.staged(w.Census))
}

// queueTiled queues the tiles, by one of the two kernels for them, and the rest.
func (p product) queueTiled(c *core.Call, w sparse.Windows, onTensorCores bool) {
	p.a, p.b = inPacks(c, p.a), inPacks(c, p.b)
	if p.queueTiles(c, w, onTensorCores); w.Rest.Entries > 0 {
		p.queueGather(c, w.Rest)
	}
}

// queueGather queues the entries of s, which are all those of p.s or some.
func (p product) queueGather(c *core.Call, s sparse.Structure) {
	if c.Err() != nil {
		return
	}
	k := p.prepare(c, s)
	split, grid := k.schedule.Split(c.GPU(), s)
	args := sampleArgs{
		rows: s.Device(), split: split, s: sparse.ValuesOf(p.s.Values), scales: sparse.ValuesOf(p.scales),
		batch: core.NewBatch[[4][layout.MaxRank]int64](p.items.Layouts(p.s.Values, p.scales, p.a, p.b)...),
		alpha: sparse.ScalarOf(p.alpha), beta: sparse.ScalarOf(p.beta),
	}
	// Each pass after the first adds its columns' part of the products to s.
	for lo := 0; lo == 0 || lo < p.width(); lo += k.passWidth {
		hi := min(lo+k.passWidth, p.width())
		args.a, args.b = sparse.DenseOf(p.a.With(p.a.Narrow(-1, lo, hi))), sparse.DenseOf(p.b.With(p.b.Narrow(-1, lo, hi)))
		args.width = int64(hi - lo)
		core.Launch(c, &sddmmKernels, k.name, grid, args)
		args.beta = sparse.ScalarOf(1)
	}
}

//cuda:shared
type edgewiseArgs struct {
	rows           sparse.Rows
	count          sparse.Count
	out, a, b      sparse.Dense
	batch          core.Batch[[3][layout.MaxRank]int64]
	width          int64
	blocks, lanes  uint32
	op, transposed int32
}

func (e ends) queueCUDA(c *core.Call) {
	name, columns := "edgewise_spaced_", 4
	if sparse.InPacks(e.out) && sparse.InPacks(e.a) && sparse.InPacks(e.b) {
		name, columns = "edgewise_aligned_", 2*sparse.PackBytes/e.out.Type.Size()
	}
	lanes := sparse.LanesFor(e.out.Size(-1), columns, 1, 32)
	grid := sparse.EachOf(e.p.Entries * lanes)
	s := e.p.Direct().Structure(c)
	args := edgewiseArgs{
		rows: s.Device(), count: s.Count(),
		out: sparse.DenseOf(e.out), a: sparse.DenseOf(e.a), b: sparse.DenseOf(e.b),
		batch: core.NewBatch[[3][layout.MaxRank]int64](e.items.Layouts(e.out, e.a, e.b)...),
		width: int64(e.out.Size(-1)), blocks: uint32(grid.Blocks), lanes: uint32(lanes),
		op: int32(e.op), transposed: sparse.Flag(e.p.Transposed()),
	}
	grid.Blocks *= e.items.Len()
	core.Launch(c, &sddmmKernels, name+e.out.Type.String(), grid, args)
}
