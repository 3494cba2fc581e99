package blas

import (
	"math"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/num"
)

// tile is a shape that gemm.cu has kernels for.
type tile struct {
	kernel              string // the name, less the type
	rows, cols, threads int
	resident            int     // blocks on a multiprocessor; half as many in float64
	cost                float64 // of a multiply-add: smaller tiles load more for each
}

var tiles = [...]tile{
	{"gemm_128x128_", 128, 128, 256, 2, 1},
	{"gemm_128x64_", 128, 64, 128, 3, 1.1},
	{"gemm_128x32_", 128, 32, 128, 4, 1.4},
	{"gemm_128x16_", 128, 16, 128, 4, 1.9},
	{"gemm_32x32_", 32, 32, 64, 8, 2},
}

// thin is the width of the widest tall tile. A c of no more rows is computed as
// its transpose.
const thin = 64

// Depths are in terms of the sum.
const (
	slabDepth  = 16      // a split is whole slabs, so that it starts on a pack
	leastDepth = 128     // a shorter split saves less time than its merging takes
	mostDepth  = 1 << 30 // a block counts its terms in an int32
	blockDepth = 32      // starting a block and storing its tile cost as much as this
	mergeDepth = 64      // and merging it this
)

// plan cuts a product into blocks: each item of c into tiles, and k into splits.
type plan struct {
	tile
	down, across  int
	splits, depth int
	blocks        int
}

// planProduct takes the tile that gives the busiest multiprocessor least to do.
// It never times anything, so the order of a sum is the same on every run.
func planProduct(multiprocessors int, p product) (best plan) {
	least := math.Inf(1)
	for _, t := range tiles {
		cut := t.plan(multiprocessors, p)
		depth := cut.depth + blockDepth
		if cut.splits > 1 {
			depth += mergeDepth
		}
		if cost := float64(core.CeilDiv(cut.blocks, multiprocessors)*t.rows*t.cols) * float64(depth) * t.cost; cost < least {
			best, least = cut, cost
		}
	}
	return best
}

// plan splits k only as far as it takes to fill the GPU once.
func (t tile) plan(multiprocessors int, p product) plan {
	m, n, k := p.sizes()
	cut := plan{tile: t, down: core.CeilDiv(m, t.rows), across: core.CeilDiv(n, t.cols), splits: 1}
	cut.blocks = p.items() * cut.down * cut.across
	if k == 0 {
		return cut
	}
	resident := t.resident
	if p.c.Type == num.Float64 {
		resident = core.CeilDiv(resident, 2)
	}
	wanted := max(min(multiprocessors*resident/cut.blocks, k/leastDepth), core.CeilDiv(k, mostDepth))
	cut.depth = core.CeilDiv(k, wanted*slabDepth) * slabDepth
	cut.splits = core.CeilDiv(k, cut.depth)
	cut.blocks *= cut.splits
	return cut
}
