package blas

import (
	"math"

	"github.com/edgewise-go/edgewise/internal/num"
)

// This file estimates times, in cycles of a multiprocessor. Its numbers were fitted on an H200.

const bytesPerCycle = 2000 // of the device's memory

func (l workload) cycles(plan pipelinePlan) float64 {
	const startCycles, clusterCycles, totalCycles, splitCycles = 5000, 1000, 4000, 2000
	var jobs, steps, longest, merging float64
	for i, cut := range plan.cuts {
		e, terms := l.typical[i], float64(stepDepth(l.of))
		count, items, depth := float64(cut.blocks), float64(e.items), float64(cut.depth)/terms
		longest = max(longest, depth)
		switch l.members {
		case byRows: // The end of a segment wastes half a tile, or half a step, on average.
			ends := items * float64(cut.across)
			count = max(count+ends/2, ends)
		case byTerms:
			ends := items * float64(cut.down*cut.across)
			count = max(count+ends/2, ends)
			longest = min(depth, items*float64(e.k)/terms/2) // One segment may have half of all rows.
			depth = ends * (float64(e.k)/terms + 0.5) / count
		case byItems, byTable:
		}
		jobs, steps, merging = jobs+count, steps+count*depth, merging+mergeCycles(cut, e)
	}
	if jobs >= math.MaxInt32/2 {
		return math.Inf(1)
	}

	step, storing := l.stepCycles(plan), 1000+5*float64(plan.cols*l.of.Size())
	uneven := l.members == byTerms || l.members == byTable
	if uneven && plan.parts > 0 { // Such splits are short, and pipeline_total adds those of all members alike.
		storing += 6000
	}
	scheduling := [...]float64{byItems: 2600, byRows: 3000, byTerms: 3000, byTable: 3800}[l.members]
	waves := math.Ceil(jobs * float64(plan.cluster) / float64(plan.blocks))
	busy := waves * max(steps/jobs*step+storing, scheduling)
	if uneven { // Some blocks end late.
		busy = max(busy+min(longest, 2*steps/jobs)*step, longest*step)
	}
	cycles := startCycles + l.withMemory(busy)
	if plan.cluster > 1 && waves == 1 && plan.parts == 0 {
		cycles += clusterCycles
	}
	if plan.parts > 0 {
		cycles += totalCycles + merging
	}
	if plan.splitsOnce {
		const bytesPerElement = 4 + 6
		cycles += splitCycles + float64(l.weights)*bytesPerElement/bytesPerCycle
	}
	return cycles
}

// mergeCycles is the time to store the splits of a product, and to read them again.
func mergeCycles(cut plan, e extent) float64 {
	const elementsPerCycle = 200
	if cut.splits == 1 {
		return 0
	}
	return float64(cut.blocks/(cut.down*cut.across)) * float64(e.m) * float64(e.n) / elementsPerCycle
}

// stepCycles is the time of the consumers, or that of the loaders' copies if it is longer.
func (l workload) stepCycles(plan pipelinePlan) float64 {
	const sharingGain, splitOnceGain, copyLoss, compensationLoss = 0.97, 0.94, 1.2, 1.15
	cycles, copying := plan.cost, l.copying[0]*pipelineRows
	if plan.splitsOnce {
		cycles *= splitOnceGain
	} else if copying += l.copying[1] * float64(plan.cols); copying > 0 && !isHalf(l.of) {
		cycles *= copyLoss // The copies and the splitters compete for shared memory.
	}
	if plan.cluster > 1 {
		cycles *= sharingGain
	}
	if l.compensated() {
		cycles *= compensationLoss
	}
	// The widest tile takes about half the time where only half of it is needed.
	if n := l.whole[0].n; plan.cols == 256 && (n-1)%plan.cols < plan.cols/2 {
		cycles *= 1 - 0.4/float64(num.CeilDiv(n, plan.cols))
	}
	return max(cycles, copying)
}

// withMemory returns the time of a launch whose multiprocessors are busy for so long. That
// overlaps the time that memory takes, though not fully.
func (l workload) withMemory(busy float64) float64 {
	var elements float64
	for _, e := range l.typical {
		elements += e.results() + float64(e.items)*float64(e.m+e.n)*float64(e.k)
	}
	memory := elements * float64(l.of.Size()) / bytesPerCycle
	return max(busy, memory) + min(busy, memory)/8
}

// otherCycles is the time on the kernels that every card has.
func (l workload) otherCycles() float64 {
	const startCycles, totalCycles = 6000, 8000
	perCycle, idleTerms, table := 100.0, 0, groupedTiles // multiply-adds in a multiprocessor, and what a block loses besides
	if isHalf(l.of) {
		perCycle, idleTerms = 750, 64
	}
	if l.members == byItems {
		table = gemmTiles
	}
	least := math.Inf(1)
	for t := range tilesFor(table, l.of) {
		var cuts []plan
		if l.members == byTable {
			cuts = t.planGroup(l.multiprocessors, l.typical)
		} else {
			cuts = []plan{t.plan(l.multiprocessors, l.typical[0])}
		}
		var total, longest, merging float64
		for i, cut := range cuts {
			longest, merging = max(longest, cut.blockCost()), merging+mergeCycles(cut, l.typical[i])
			cut.depth += idleTerms
			total += float64(cut.blocks) * cut.blockCost()
		}
		if merging > 0 {
			merging += totalCycles
		}
		least = min(least, l.withMemory(max(total/float64(l.multiprocessors), longest)/perCycle)+merging)
	}
	return startCycles + least
}
