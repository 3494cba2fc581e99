package blas

import (
	"math"
	"unsafe"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
)

var raggedKernels cuda.Module

//cuda:shared
const raggedThreads = 256

//cuda:shared
type offsetsArgs struct {
	offsets, sizes cuda.Ptr
	segments, step int
	each, sum      core.IndexCheck
}

// offsetsCUDA is like offsetsCPU.
func offsetsCUDA(call *core.Call, sizes core.View, rows int) core.View {
	offsets := call.Scratch(num.Int32, sizes.Len()+1)
	core.Launch(call, &raggedKernels, "ragged_offsets", cuda.Grid{Blocks: 1, Threads: raggedThreads}, offsetsArgs{
		offsets.Ptr(), sizes.Ptr(), sizes.Len(), sizes.Step(0), call.CheckIndex(sizes.Name, rows+1), call.CheckIndex(sumOfSizes, rows+1),
	})
	return offsets
}

// raggedAxis is the size of a product that the segments divide.
type raggedAxis int32

//cuda:shared
const (
	raggedM raggedAxis = iota
	raggedN
	raggedK
)

//cuda:shared
type raggedArgs struct {
	entries, owners, offsets cuda.Ptr
	whole                    cutProduct
	cStep, aStep, bStep      int
	segments, rows           int
	unit, slotBlocks, blocks uint32
	axis                     raggedAxis
}

// raggedCUDA takes the pipeline where that suits. Else it has one kernel write the table of a grouped product, and then launches
// as many blocks as any sizes could need.
func raggedCUDA(call *core.Call, r ragged, offsets core.View) {
	work := segmentPipeline(r)
	if work.offsets = offsets; work.tryLaunch(call) {
		return
	}
	p, axis := r.whole()
	launchRagged(call, p, planRagged(call.GPU().SMs, p, axis, r.x.Size(0), r.w.Size(0)), offsets)
}

// whole returns the simplified product of all the rows. Each operand has a leading axis with
// its step from one row, or from one matrix of w, to the next. So it is only as aligned as every segment is.
func (r ragged) whole() (product, raggedAxis) {
	p, axis := r.product(0, r.x.Size(0)), raggedM
	cStep, aStep, bStep := r.y.Step(0), r.x.Step(0), r.w.Step(0)
	if r.outer {
		axis, cStep, bStep = raggedK, bStep, cStep
	}
	if !rowMajor(p.c) { // Then simplified transposes it.
		if aStep, bStep = bStep, aStep; axis == raggedM {
			axis = raggedN
		}
	}
	stepping := func(v core.View, step int) core.View {
		v.Layout = v.Insert(0)
		v.Shape[0], v.Stride[0] = 2, step
		return v
	}
	p = p.simplified()
	p.c, p.a, p.b = stepping(p.c, cStep), stepping(p.a, aStep), stepping(p.b, bStep)
	return p, axis
}

// raggedPlan gives each segment a slot of blocks for every unit of its rows.
type raggedPlan struct {
	plan                    // of a segment of the mean size
	axis                    raggedAxis
	length, unit            int // of that axis, and of a slot
	slots, slotBlocks, kept int // kept counts the blocks that may set a split aside
}

// planRagged takes the tile that would leave least to do if the segments were equal.
func planRagged(multiprocessors int, p product, axis raggedAxis, rows, segments int) (best raggedPlan) {
	least := math.Inf(1)
	for t := range tilesFor(groupedTiles, p.c.Type) {
		cut := t.planRagged(multiprocessors, p, axis, rows, segments)
		if cost := max(float64(cut.blocks)/float64(multiprocessors), 1) * cut.blockCost(); cost < least {
			best, least = cut, cost
		}
	}
	return best
}

// planRagged gives a block as many terms as [tile.planGroup] does. It knows no sizes, so it rounds the splits down.
func (t tile) planRagged(multiprocessors int, p product, axis raggedAxis, rows, segments int) raggedPlan {
	m, n, k := p.sizes()
	mean := [...]int{raggedM: m, raggedN: n, raggedK: k}
	filled := max(min(segments, rows), 1)
	mean[axis] = num.CeilDiv(rows, filled)
	m, n, k = mean[raggedM], mean[raggedN], mean[raggedK]

	terms := float64(filled*num.CeilDiv(m, t.rows)*num.CeilDiv(n, t.cols)) * float64(k)
	depth := int(min(max(terms/float64(2*multiprocessors*t.resident), 2*leastDepth), mostDepth))
	cut := raggedPlan{plan: t.cut(filled, m, n, k, k/depth), axis: axis, length: rows}
	switch axis {
	case raggedM:
		cut.unit, cut.slotBlocks = t.rows, cut.across*cut.splits
	case raggedN:
		cut.unit, cut.slotBlocks = t.cols, cut.down*cut.splits
	case raggedK:
		cut.unit, cut.slotBlocks = depth, cut.down*cut.across
		cut.slots, cut.kept = rows/depth+segments, 2*(rows/depth)*cut.slotBlocks
		return cut
	}
	if cut.slots = rows/cut.unit + min(segments+1, rows); cut.splits > 1 {
		cut.kept = cut.slots * cut.slotBlocks
	}
	return cut
}

func launchRagged(call *core.Call, p product, plan raggedPlan, offsets core.View) {
	of, blocks, entries := p.c.Type, plan.slots*plan.slotBlocks, offsets.Len()+1
	args := groupedArgs{
		entries: call.Scratch(num.Int32, entries, int(unsafe.Sizeof(groupedEntry{}))/num.Int32.Size()).Ptr(),
		owners:  call.Scratch(num.Int32, blocks).Ptr(),
	}
	if plan.kept > 0 {
		args.parts, args.counters = call.Scratch(of.Compute(), plan.kept, plan.rows, plan.cols).Ptr(), call.Counters(plan.kept)
	}
	core.Launch(call, &raggedKernels, "ragged_table", cuda.Grid{Blocks: num.CeilDiv(max(blocks, entries), raggedThreads), Threads: raggedThreads}, raggedArgs{
		entries: args.entries, owners: args.owners, offsets: offsets.Ptr(), whole: newCutProduct(p, plan.plan),
		cStep: p.c.Step(0) * of.Size(), aStep: p.a.Step(0) * of.Size(), bStep: p.b.Step(0) * of.Size(),
		segments: offsets.Len() - 1, rows: plan.length,
		unit: uint32(plan.unit), slotBlocks: uint32(plan.slotBlocks), blocks: uint32(blocks), axis: plan.axis,
	})
	core.Launch(call, &groupedKernels, plan.kernel("grouped", of), cuda.Grid{Blocks: blocks, Threads: plan.threads}, args)
}
