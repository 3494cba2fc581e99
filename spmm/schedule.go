package spmm

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// kernel is a kernel of plain.cu or sum.cu, how to launch it, and the product, or range
// of its columns, that it is to compute.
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
	p.y.Layout, p.x.Layout = p.y.Narrow(-1, lo, hi), p.x.Narrow(-1, lo, hi)
	return p
}

// pick picks one kernel. packs tells that x can be read in aligned packs.
func (p product) pick(gpu *cuda.Device, s sparse.Structure, packs bool) kernel {
	size := p.x.Type.Size()
	plain := p.plain()
	near := sparse.Near(p.x) && sparse.Near(p.y)
	// group returns the columns of a lane, and the lanes of the group that suits them.
	group := func(columns, least int) (int, int) {
		return columns, sparse.LanesFor(p.width(), columns, least, mostLanes(gpu, s, columns*size))
	}

	family := "sum_strided"
	columns, lanes := group(stridedColumns, 4)
	switch {
	case p.y.Type != p.x.Type:
		family = "rest_packs"
		columns, lanes = group(sparse.PackBytes/size, 2)
	case p.width() == 1 && near && plain:
		family, columns, lanes = "plain_vector", 1, 1
	case p.width() == 1 && near:
		family, columns, lanes = "sum_vector", 1, 1
	case packs && plain && sparse.InPacks(p.y):
		family = "plain_packs"
		if columns, lanes = group(sparse.PackBytes/size, 2); size == 2 {
			family, columns, lanes = p.regroupHalves(gpu, s, lanes)
		}
	case packs:
		family = "sum_packs"
		columns, lanes = group(sparse.PackBytes/size, 4)
	case plain && near:
		family, columns, lanes = "plain_near", nearColumns, sparse.LanesFor(p.width(), nearColumns, 4, 16)
	}

	v, module := variantOf(p.x.Type, family, lanes)
	plan := sparse.Schedule{
		Lanes: lanes, Batch: v.batch, Resident: v.resident, Threads: 256, WarpBytes: 8 << 10,
		Tiles: num.CeilDiv(p.width(), lanes*columns), Items: p.items.Len(), RowBytes: min(lanes*columns, p.width()) * size,
	}
	if plan.Resident%plan.Threads != 0 {
		plan.Threads = plan.Resident / 2
	}
	return kernel{p, module, v.kernel(p.x.Type), columns * p.x.Type.Compute().Size(), plan}
}

// regroupHalves returns the kernel for a plain product in half precision, given the group that
// would load whole packs. Fewer sums to a lane, or fewer groups, make the end of a row cheaper.
func (p product) regroupHalves(gpu *cuda.Device, s sparse.Structure, lanes int) (family string, columns, regrouped int) {
	// In rows that are shorter, some group ends one at nearly every entry.
	const branchDegree = 13
	const warpColumns = 32 * 8
	last := (p.width()-1)%warpColumns + 1
	switch {
	case lanes == 16 && last > warpColumns/2 && (s.Local || s.Cols*warpColumns*2 <= gpu.L2):
		return "plain_packs", 8, 32
	case lanes == 8 || lanes == 4 && s.Degree() < branchDegree:
		return "plain_packs", 8, lanes
	}
	return "plain_fours", 4, 2 * lanes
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
