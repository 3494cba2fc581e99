package blas

import (
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
)

var pipelineKernels cuda.Module

// members says where the products of a launch come from.
type members int32

//cuda:shared
const (
	byItems members = iota // of a batch
	byRows                 // the segments of the rows of a and c, each with its own b
	byTerms                // the segments of k, each with its own c
	byTable                // of groupedEntry
)

// shape says what is known of a square b.
type shape int32

//cuda:shared
const (
	full shape = iota
	zerosAbove
	zerosBelow
)

//cuda:shared
const (
	totalThreads = 256 // in a block of pipeline_total
	onceThreads  = 384 // in one of pipeline_once
	splitsAtOnce = 9   // that a thread of pipeline_total loads
)

//cuda:shared
type pipelineArgs struct {
	maps                                       [2]cuda.TensorMap
	product                                    cutProduct
	itemSteps                                  [3]int
	entries, entryMaps, offsets, parts, planes cuda.Ptr
	finish                                     finishArgs
	members                                    members
	shape                                      shape
	count, cluster, turns                      uint32
	mapped                                     [2]bool
	copies                                     bool
	_                                          [25]byte // to a multiple of 64
}

type finishArgs struct {
	bias, state cuda.Ptr
	threshold   uint64
	scale       float32
	relu        bool
}

// pipeline is work for the kernels of pipeline.cu. The zero value is work that they cannot do.
type pipeline struct {
	members  members
	products []product // the table; or else one, with the batch, or with all the segments
	count    int       // of the members
	// itemSteps lead from the c, a and b of one member to those of the next.
	itemSteps [3]int
	offsets   core.View // of the segments
	shape     shape
	finish    finishArgs
}

func batchPipeline(p product) pipeline {
	batch := []layout.Layout{p.c.Leading(2), p.a.Leading(2), p.b.Leading(2)}
	if layout.CoalesceAll(batch); batch[0].Rank > 1 {
		return pipeline{}
	}
	w := pipeline{members: byItems, products: []product{p}, count: p.items()}
	if w.count > 1 {
		w.itemSteps = [3]int{batch[0].Stride[0], batch[1].Stride[0], batch[2].Stride[0]}
	}
	return w
}

func tablePipeline(group []product) pipeline {
	return pipeline{members: byTable, products: group, count: len(group)}
}

// segmentPipeline leaves the offsets to its caller. Segments may start on any row, so the rows
// must be the lines of x, and of y where that is an operand.
func segmentPipeline(r ragged) pipeline {
	segments := r.w.Size(0)
	if segments == 0 || r.x.Len() == 0 || r.y.Len() == 0 || r.alpha == 0 || r.x.Step(1) != 1 || r.y.Step(1) != 1 || min(r.x.Size(1), r.y.Size(1), r.x.Step(0), r.y.Step(0)) <= 1 {
		return pipeline{}
	}
	step := r.w.Step(0) * min(segments-1, 1)
	if r.outer {
		p := product{c: r.w, a: transpose(r.x), b: r.y, alpha: r.alpha, beta: r.beta}
		if !rowMajor(p.c) {
			p = p.transposed()
		}
		return pipeline{members: byTerms, products: []product{p}, count: segments, itemSteps: [3]int{step, 0, 0}}
	}
	p := product{c: r.y, a: r.x, b: r.w, alpha: r.alpha, beta: r.beta}
	return pipeline{members: byRows, products: []product{p}, count: segments + 1, itemSteps: [3]int{0, 0, step}}
}

// hasPipeline tells whether the GPU runs the machine code for Hopper.
func hasPipeline(call *core.Call) bool {
	return call.OnHopper(&pipelineKernels, "pipeline_128x128_f32")
}

// lines returns an operand, which is rows×k, with the axis last that the kernels read along.
func lines(v core.View) core.View {
	if rowMajor(v) {
		return v
	}
	return transpose(v)
}

// loadable tells whether the kernels can address the products of w, and load their operands.
func (w pipeline) loadable() bool {
	const leastRun = 4 // bytes, of cp.async
	canLoad := func(v core.View) bool {
		if w.members != byTable && w.members != byTerms && mappable(v) {
			return true
		}
		v = lines(v)
		return v.Aligned(leastRun) && v.Size(-1)*v.Type.Size()%leastRun == 0
	}
	for _, p := range w.products {
		m, n, k := p.sizes()
		longest := max(m, n, k, p.a.Step(-2), p.a.Step(-1), p.b.Step(-2), p.b.Step(-1))
		if p.c.Type == num.Float64 || longest*p.c.Type.Size() > math.MaxInt32 || k > 0 && (!canLoad(p.a) || !canLoad(transpose(p.b))) {
			return false
		}
	}
	return w.count > 0
}

// mappable tells whether TMA can load an operand, which is rows×k.
func mappable(v core.View) bool {
	const mostSpan = 1 << 38
	v = lines(v)
	return v.Len() > 0 && v.Aligned(packBytes) && (v.Step(-2) >= v.Size(-1) || v.Size(-2) == 1) && v.Span() < mostSpan
}

// mapped tells whether a and b come by TMA. In a table they do for all members, or for none.
func (w pipeline) mapped() [2]bool {
	const leastWork = 1 << 24 // multiply-adds of a member, on average, which pay for making and fetching its maps
	mapped, work := [2]bool{true, true}, 0.0
	for i := range w.products {
		e := w.products[i].extent()
		work += e.results() * float64(e.k)
		for side, v := range w.products[i].sides() {
			mapped[side] = mapped[side] && (mappable(v) || e.k == 0 && w.members == byTable)
		}
	}
	if w.members == byTable && work < leastWork*float64(w.count) {
		return [2]bool{}
	}
	return mapped
}

// choose returns the plan for w, if the pipeline can do it, and sooner than the other kernels.
func (w pipeline) choose(call *core.Call) (best pipelinePlan, ok bool) {
	if gpu := call.GPU(); gpu == nil || gpu.Major != 9 || !w.loadable() {
		return best, false
	}
	best, ok = w.workload(call.GPU().SMs).best()
	return best, ok && hasPipeline(call)
}

func (w pipeline) elem() num.Type { return w.products[0].c.Type }

// tryLaunch launches w if it is chosen, and tells whether it is.
func (w pipeline) tryLaunch(call *core.Call) bool {
	plan, ok := w.choose(call)
	if ok {
		w.launch(call, plan)
	}
	return ok
}

func (w pipeline) launch(call *core.Call, plan pipelinePlan) {
	t, p := plan.tile, w.products[0]
	args := pipelineArgs{
		itemSteps: w.itemSteps, offsets: w.offsets.Ptr(), finish: w.finish, members: w.members, shape: w.shape,
		count: uint32(w.count), cluster: uint32(plan.cluster),
	}
	if args.mapped = plan.mapped; w.members == byTable {
		args.entries, args.entryMaps = w.table(call, plan)
	} else {
		args.product, args.maps = newCutProduct(p, plan.cuts[0]), p.maps(call, plan.mapped)
	}
	args.copies = !args.mapped[0] || !args.mapped[1] && !plan.splitsOnce || w.members == byTerms
	kernel := "pipeline"
	if plan.splitsOnce {
		kernel, t.threads, args.planes = "pipeline_once", onceThreads, w.splitOnce(call, plan.cuts[0], args)
	}
	if plan.parts > 0 {
		args.parts = call.Scratch(num.Float32, plan.parts, pipelineRows, t.cols).Ptr()
	}
	grid := cuda.Grid{Blocks: plan.blocks, Threads: t.threads, Shared: pipelineShared, Dependent: true}
	if plan.cluster > 1 {
		grid.Cluster = plan.cluster
	}
	core.Launch(call, &pipelineKernels, t.kernel(kernel, w.elem()), grid, args)
	if plan.parts > 0 {
		w.launchTotal(call, plan, args)
	}
}

// weights returns how many matrices b has.
func (w pipeline) weights() int {
	if w.itemSteps[2] == 0 {
		return 1
	}
	return w.products[0].b.Leading(2).Len()
}

// splitOnce returns the address of the thirds of a b in float32.
func (w pipeline) splitOnce(call *core.Call, cut plan, args pipelineArgs) cuda.Ptr {
	const thirds, termsPerThread = 3, 8
	depth := stepDepth(num.Float32)
	steps := w.weights() * cut.across * num.CeilDiv(args.product.k, depth)
	args.planes = call.Scratch(num.BFloat16, steps, thirds, cut.cols, depth).Ptr()
	grid := cuda.Grid{Blocks: steps, Threads: cut.cols * depth / termsPerThread, Dependent: true}
	core.Launch(call, &pipelineKernels, cut.kernel("pipeline_split", num.Float32), grid, args)
	return args.planes
}

// launchTotal gives a sum more lanes the more splits it has. All members get the same number,
// which suits one that is a few times as long as the mean.
func (w pipeline) launchTotal(call *core.Call, plan pipelinePlan, args pipelineArgs) {
	const mostTurns, mostBlocks = 16, 4096
	t, tiles, splits, all := plan.tile, 0, 0, 0
	for _, cut := range plan.cuts {
		if cut.splits > 1 {
			tiles, splits = max(tiles, cut.down*plan.cluster*cut.across), max(splits, cut.splits)
		}
		all += cut.blocks / (cut.down * cut.across)
	}
	splits = min(splits, 4*all/w.count)
	for args.turns = 1; args.turns < mostTurns && int(args.turns)*splitsAtOnce < splits; {
		args.turns *= 2
	}
	blocks := min(tiles*pipelineRows*t.cols/4*int(args.turns)/totalThreads, num.CeilDiv(mostBlocks, w.count))
	grid := cuda.Grid{Blocks: w.count * blocks, Threads: totalThreads, Dependent: true}
	core.Launch(call, &pipelineKernels, t.kernel("pipeline_total", w.elem()), grid, args)
}

// table returns the addresses of an entry for each product, and of their tensor maps if they have any.
func (w pipeline) table(call *core.Call, plan pipelinePlan) (entries, maps cuda.Ptr) {
	var mapList [][2]cuda.TensorMap
	list, parts := make([]groupedEntry, w.count), 0
	for i, cut := range plan.cuts {
		list[i] = groupedEntry{product: newCutProduct(w.products[i], cut), firstPart: uint32(parts)}
		if cut.splits > 1 {
			parts += cut.blocks
		}
		if plan.mapped != [2]bool{} {
			mapList = append(mapList, w.products[i].maps(call, plan.mapped))
		}
	}
	// One copy sends both. The maps come first, as they need the stricter alignment.
	first := wordsOf(mapList)
	start := core.Constant(call, slices.Concat(first, wordsOf(list))).Ptr()
	if len(first) == 0 {
		return start, 0
	}
	return start + cuda.Ptr(len(first)*num.Int32.Size()), start
}

// maps describes those sides of p that are mapped, in square boxes.
func (p product) maps(call *core.Call, mapped [2]bool) (maps [2]cuda.TensorMap) {
	side := stepDepth(p.c.Type)
	for i, v := range p.sides() {
		if mapped[i] && v.Len() > 0 {
			maps[i] = call.MapMatrices(lines(v), 1, 0, cuda.Box{Rows: side, Cols: side, Swizzled: true})
		}
	}
	return maps
}
