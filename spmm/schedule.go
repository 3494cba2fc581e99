package spmm

import (
	"strconv"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// kernel is a kernel of plain.cu, sum.cu, message.cu or won.cu, how to launch it, and
// the product, or range of its columns, that it is to compute.
type kernel struct {
	product  product
	module   *cuda.Module
	name     string
	sumBytes int // of a lane
	schedule sparse.Schedule
}

// prepare picks the kernels for p. It may copy x to gather it faster.
func (p product) prepare(c *core.Call, s sparse.Structure) []kernel {
	packs := sparse.InPacks(p.x) || p.repack(c, s)
	whole := p.pick(c.GPU(), s, packs)

	// A last tile that is half empty is cheaper in narrower groups, once the work
	// outweighs a second launch.
	const manyEntries = 1 << 23
	tile := whole.schedule.RowBytes / p.x.Type.Size()
	cut := p.width() / tile * tile
	if cut == 0 || cut == p.width() || 2*(p.width()-cut) > tile || s.Entries < manyEntries {
		return []kernel{whole}
	}
	return []kernel{p.columns(0, cut).pick(c.GPU(), s, packs), p.columns(cut, p.width()).pick(c.GPU(), s, packs)}
}

// repack copies x to scratch where that pays, and tells whether x can then be
// read in aligned packs. Scratch stays within the size of the dense operands.
func (p *product) repack(c *core.Call, s sparse.Structure) bool {
	// A row that is gathered this often is worth aligning.
	const manyGathers = 128
	size, width := p.x.Type.Size(), p.width()
	// A padded row straddles no more cache lines than it must.
	unit := sparse.LanesFor(width*size, 1, sparse.PackBytes, sparse.LineBytes) / size
	pitch := num.CeilDiv(width, unit) * unit
	scattered := sparse.Scattered(p.x, s.Entries)
	often := s.Entries >= manyGathers*s.Cols && width > 1 && p.x.Step(-1) == 1 && p.x.Step(-2) != 0
	switch {
	case (scattered || often) && s.Cols*pitch <= (s.Cols+s.Rows)*width:
		p.x = pointwise.Restride(c, p.x, p.x.Type, pitch)
		return sparse.Near(p.x)
	case scattered:
		p.x = pointwise.Restride(c, p.x, p.x.Type, width)
	}
	return sparse.InPacks(p.x)
}

func (p product) columns(lo, hi int) product {
	for _, v := range []*core.View{&p.y, &p.x, &p.edges, &p.winners} {
		if v.Present() {
			v.Layout = v.Narrow(-1, lo, hi)
		}
	}
	return p
}

// pick picks one kernel. packs tells that x can be read in aligned packs.
func (p product) pick(gpu *cuda.Device, s sparse.Structure, packs bool) kernel {
	size := p.x.Type.Size()
	bySize := func(half, single, double int) int { return [...]int{2: half, 4: single, 8: double}[size] }
	plain := p.alpha == 1 && p.beta == 0 && p.reduction == Sum
	near := sparse.Near(p.x) && sparse.Near(p.y)

	k := kernel{product: p, module: &sumKernels, name: "sum_strided", schedule: sparse.Schedule{Batch: 4, Resident: 768, Threads: 256, WarpBytes: 8 << 10}}
	plan, columns, words := &k.schedule, 4, 1
	// group gives a lane the given columns, and takes the group that suits them.
	group := func(laneColumns, least int) string {
		columns = laneColumns
		plan.Lanes = sparse.LanesFor(p.width(), columns, least, mostLanes(gpu, s, columns*size))
		return strconv.Itoa(plan.Lanes)
	}
	group(columns, 4)
	switch {
	case p.picks():
		k.module, k.name, plan.Resident, words = &messageKernels, "extreme_strided", 512, 2
		if packs && !p.edges.Present() {
			k.name = "extreme_packs"
			group(sparse.PackBytes/size, 4)
		}
	case p.backward && p.reduction.picks() && !p.edges.Present() && size == 4 && packs && sparse.InPacks(p.y) && sparse.InPacks(p.winners):
		k.module, k.name, plan.Resident = &wonKernels, "won_packs", 512
	case p.edges.Present() || p.backward && p.reduction != Sum:
		k.module, k.name, plan.Resident = &messageKernels, "masked", 512
	case p.width() == 1 && near:
		k.name, columns, plan.Lanes, plan.Resident = "sum_vector", 1, 1, bySize(1024, 1024, 768)
		if plain {
			k.module, k.name = &plainKernels, "plain_vector"
		}
	case packs && plain && sparse.InPacks(p.y):
		k.module, k.name = &plainKernels, "plain_packs"+group(sparse.PackBytes/size, 2)
		switch plan.Lanes {
		case 4:
			plan.Batch = bySize(4, 8, 8)
		case 8:
			plan.Batch, plan.Resident = 8, bySize(640, 768, 768)
		case 16:
			plan.Batch, plan.Resident = bySize(8, 16, 16), bySize(640, 512, 512)
		}
	case packs:
		if k.name = "sum_packs" + group(sparse.PackBytes/size, 4); plan.Lanes > 4 {
			plan.Batch = bySize(4, 8, 4)
		}
	case plain && near:
		columns, plan.Lanes = 3, sparse.LanesFor(p.width(), 3, 4, 16)
		if k.module, k.name = &plainKernels, "plain_near"+strconv.Itoa(plan.Lanes); plan.Lanes > 4 {
			plan.Batch = bySize(8, 8, 4)
		}
	}
	if plan.Resident%plan.Threads != 0 {
		plan.Threads = plan.Resident / 2
	}
	k.sumBytes = words * columns * p.x.Type.Compute().Size()
	plan.Tiles, plan.Items = num.CeilDiv(p.width(), plan.Lanes*columns), p.items.Len()
	plan.RowBytes = min(plan.Lanes*columns, p.width()) * size
	return k
}

// mostLanes returns the widest group whose lanes load the given bytes. Two cache
// lines of a row halve the reads of the entries, but one is better if only then
// the tile of x stays in L2, and that is where gathers are served from.
func mostLanes(gpu *cuda.Device, s sparse.Structure, laneBytes int) int {
	onlyNarrowFits := s.FitsL2(gpu, 8*laneBytes) && !s.FitsL2(gpu, 16*laneBytes)
	if onlyNarrowFits && (!s.Local || s.Degree() >= sparse.LongRow) {
		return 8
	}
	return 16
}
