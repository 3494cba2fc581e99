package blas

import (
	"math"

	"github.com/edgewise-go/edgewise/internal/num"
)

// upright returns p, or its transpose if that suits the tall tiles better.
func (p product) upright() product {
	const thin = 64 // the width of the widest tall tile
	if m, n, _ := p.sizes(); m <= thin && n > thin {
		return p.transposed()
	}
	return p
}

// Depths count terms of the sum.
//
//cuda:shared
const (
	slabDepth = 16      // a split is whole slabs, so that it starts on a pack
	mostDepth = 1 << 30 // a block counts its terms in an int32
)

const (
	leastDepth = 128 // a shorter split saves less time than its merging takes
	blockDepth = 32  // starting a block and storing its tile cost as much as this
	mergeDepth = 64  // and merging it this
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
	least, e := math.Inf(1), p.extent()
	for t := range tilesFor(gemmTiles, p.c.Type) {
		cut := t.plan(multiprocessors, e)
		if cost := float64(num.CeilDiv(cut.blocks, multiprocessors)) * cut.blockCost(); cost < least {
			best, least = cut, cost
		}
	}
	return best.spread(multiprocessors, e.k)
}

// spread gives idle multiprocessors shorter splits of a sum whose merging is paid for anyway.
func (p plan) spread(multiprocessors, k int) plan {
	const shortDepth, mostSplits = 32, 32
	tiles := p.blocks / p.splits
	if wanted := min(multiprocessors/tiles, k/shortDepth, mostSplits); p.splits > 1 && wanted > p.splits {
		p.depth = num.CeilDiv(k, wanted*slabDepth) * slabDepth
		p.splits = num.CeilDiv(k, p.depth)
		p.blocks = tiles * p.splits
	}
	return p
}

func (p plan) blockCost() float64 {
	depth := p.depth + blockDepth
	if p.splits > 1 {
		depth += mergeDepth
	}
	return float64(p.rows*p.cols) * float64(depth) * p.cost
}

// plan splits k only as far as it takes to fill the GPU once.
func (t tile) plan(multiprocessors int, e extent) plan {
	whole := t.cut(e.items, e.m, e.n, e.k, 1)
	return t.cut(e.items, e.m, e.n, e.k, multiprocessors*t.resident/(whole.blocks/whole.splits))
}

// cut comes as near to the wanted number of splits as the depths allow.
func (t tile) cut(items, m, n, k, wanted int) plan {
	return t.cutInSteps(slabDepth, items, m, n, k, wanted)
}

// cutInSteps is cut with splits that start on a multiple of step.
func (t tile) cutInSteps(step, items, m, n, k, wanted int) plan {
	cut := plan{tile: t, down: num.CeilDiv(m, t.rows), across: num.CeilDiv(n, t.cols), splits: 1}
	if k > 0 {
		wanted = max(min(wanted, k/leastDepth), num.CeilDiv(k, mostDepth))
		cut.depth = num.CeilDiv(k, wanted*step) * step
		cut.splits = num.CeilDiv(k, cut.depth)
	}
	cut.blocks = items * cut.down * cut.across * cut.splits
	return cut
}

// planGroup cuts products that share a launch, and so a tile. It takes the tile
// that leaves least to do.
func planGroup(multiprocessors int, group []product) (best []plan) {
	least, sizes := math.Inf(1), extents(group)
	for t := range tilesFor(groupedTiles, group[0].c.Type) {
		cuts := t.planGroup(multiprocessors, sizes)
		var total, longest float64
		for _, cut := range cuts {
			cost := cut.blockCost()
			total, longest = total+float64(cut.blocks)*cost, max(longest, cost)
		}
		if cost := max(total/float64(multiprocessors), longest); cost < least {
			best, least = cuts, cost
		}
	}
	return best
}

// planGroup splits the sums that would keep a block busy for more than half of
// the launch, so that blocks of unequal length still end together.
func (t tile) planGroup(multiprocessors int, group []extent) []plan {
	var terms float64
	for _, e := range group {
		terms += float64(num.CeilDiv(e.m, t.rows)*num.CeilDiv(e.n, t.cols)) * float64(e.k)
	}
	depth := max(terms/float64(2*multiprocessors*t.resident), 1)
	cuts := make([]plan, len(group))
	for i, e := range group {
		cuts[i] = t.cut(1, e.m, e.n, e.k, int(math.Ceil(float64(e.k)/depth)))
	}
	return cuts
}
