package blas

import (
	"iter"
	"math"

	"github.com/edgewise-go/edgewise/internal/num"
)

//cuda:shared
const (
	pipelineRows   = 128
	pipelineShared = 227 << 10 // bytes, all that a block can have
	lineBytes      = 128       // of a row in one step
	// A float32 sum of fewer terms than shortSum is compensated, which only the tile with so many columns can do.
	shortSum, shortSumCols = 256, 64
)

// The cost of these tiles is the cycles of a step.
//
//cuda:shared
var pipelineTiles = []tile{
	{onlyFloat32, pipelineRows, 128, 512, 1, 1950},
	{onlyFloat32, pipelineRows, 64, 512, 1, 1280},
	{halfPrecision, pipelineRows, 256, 384, 1, 1120},
	{halfPrecision, pipelineRows, 128, 384, 1, 620},
	{halfPrecision, pipelineRows, 64, 384, 1, 540},
}

const (
	leastPipelineWork = 1 << 24 // multiply-adds; less takes as long as a launch on any kernel
	// In a shorter sum the CUDA cores round so seldom that even a compensated one can be worse.
	leastFloat32Terms = 128
	mostSplitOnce     = 1 << 25 // elements; the thirds of more would take much memory for a small gain
)

// pipelineWay is the choices for a launch.
type pipelineWay struct {
	tile
	cluster    int  // blocks that share their loads of b
	waves      int  // of jobs, which splits of k may fill; 0 for no splits
	splitsOnce bool // b, into thirds, in a launch of its own
}

// pipelinePlan cuts the products of a pipeline into jobs.
type pipelinePlan struct {
	pipelineWay
	cuts   []plan // whose blocks are the jobs of a cluster
	blocks int
	mapped [2]bool // a and b come by TMA
	parts  int     // the tiles of room for split sums
}

// workload is all that a plan depends on.
type workload struct {
	multiprocessors int
	members         members
	of              num.Type
	whole           []extent // of each product
	typical         []extent // the same, but for segments, which count as items of the mean size
	mapped          [2]bool
	// copying is the cycles that the loaders take for a line of a and of b, or 0 with TMA.
	copying  [2]float64
	weights  int // the elements of b
	finishes bool
}

func (w pipeline) workload(multiprocessors int) workload {
	l := workload{multiprocessors: multiprocessors, members: w.members, of: w.elem(), mapped: w.mapped(), finishes: w.finish != finishArgs{}}
	for i := range w.products {
		m, n, k := w.products[i].sizes()
		whole, typical := extent{1, m, n, k}, extent{1, m, n, k}
		switch w.members {
		case byItems:
			whole.items, typical.items = w.count, w.count
		case byRows:
			typical.items = min(w.count-1, m)
			typical.m = num.CeilDiv(m, typical.items)
		case byTerms:
			typical.items, typical.k = w.count, num.CeilDiv(k, w.count)
		case byTable:
		}
		l.whole, l.typical = append(l.whole, whole), append(l.typical, typical)
	}
	l.weights = w.weights() * l.whole[0].k * l.whole[0].n
	for i, v := range w.products[0].sides() {
		switch {
		case l.mapped[i]:
		case runWidth(lines(v)) == packLen(v):
			l.copying[i] = 4
		default:
			l.copying[i] = 12
		}
	}
	return l
}

// best returns the plan that ends soonest, and whether that is sooner than on the other kernels.
// It never times anything, so the order of a sum is the same on every run.
func (l workload) best() (best pipelinePlan, ok bool) {
	work, terms := l.work()
	if work < leastPipelineWork || !isHalf(l.of) && terms < leastFloat32Terms {
		return best, false
	}
	least := l.otherCycles()
	for way := range l.ways() {
		if l.compensated() && way.cols != shortSumCols {
			continue
		}
		plan := l.plan(way)
		if cycles := l.cycles(plan); cycles < least {
			best, least, ok = plan, cycles, true
		}
	}
	return best, ok
}

// work returns the multiply-adds, and the mean length of a sum.
func (l workload) work() (work, terms float64) {
	var results float64
	for _, e := range l.typical {
		work, results = work+e.results()*float64(e.k), results+e.results()
	}
	return work, work / results
}

func (l workload) compensated() bool {
	_, terms := l.work()
	return !isHalf(l.of) && terms < shortSum
}

// ways yields those that the kernels have for l.
func (l workload) ways() iter.Seq[pipelineWay] {
	waves := []int{0, 2, 4, 8} // Jobs that differ in length even out only over several.
	switch {
	case l.members == byRows || l.finishes:
		waves = waves[:1]
	case l.members == byItems:
		waves = []int{0, 1, 2, 3}
	}
	kinds := []pipelineWay{{cluster: 1}}
	switch {
	case l.members == byTable:
	case isHalf(l.of) && l.mapped[1]:
		kinds = append(kinds, pipelineWay{cluster: 2})
	case !isHalf(l.of) && l.members != byTerms && l.weights <= mostSplitOnce:
		kinds = append(kinds, pipelineWay{cluster: 1, splitsOnce: true})
	}
	return func(yield func(pipelineWay) bool) {
		for t := range tilesFor(pipelineTiles, l.of) {
			for _, way := range kinds {
				for _, way.waves = range waves {
					if way.tile = t; !yield(way) {
						return
					}
				}
			}
		}
	}
}

// stepDepth returns the terms of a step.
func stepDepth(of num.Type) int { return lineBytes / of.Size() }

func (l workload) plan(way pipelineWay) pipelinePlan {
	t, clusters := way.tile, l.multiprocessors/way.cluster
	t.rows *= way.cluster
	tiles := func(e extent) int { return e.items * num.CeilDiv(e.m, t.rows) * num.CeilDiv(e.n, t.cols) }
	var terms float64 // of all tiles
	for _, e := range l.whole {
		terms += float64(tiles(e)) * float64(e.k)
	}

	result, jobs := pipelinePlan{pipelineWay: way, mapped: l.mapped, cuts: make([]plan, len(l.whole)), blocks: clusters * way.cluster}, 0
	for i, e := range l.whole {
		splits := int(math.Ceil(float64(e.k) / max(terms, 1) * float64(way.waves*clusters)))
		if l.members == byItems { // Equal jobs must not spill into another wave.
			splits = way.waves * clusters / tiles(e)
		}
		cut := t.cutInSteps(stepDepth(l.of), e.items, e.m, e.n, e.k, splits)
		if result.cuts[i], jobs = cut, jobs+cut.blocks; cut.splits > 1 {
			result.parts += cut.blocks * way.cluster
		}
	}
	switch l.members {
	case byItems, byTable:
		result.blocks = min(jobs, clusters) * way.cluster
	case byTerms: // The ends of the segments make more splits.
		result.parts *= 2
	case byRows:
	}
	return result
}
