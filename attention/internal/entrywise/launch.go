package entrywise

import (
	"math"
	"math/bits"

	"github.com/edgewise-go/edgewise/attention/internal/problem"
	"github.com/edgewise-go/edgewise/attention/internal/score"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/kernel/divisor"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

var entriesKernels cuda.Module

// pass is a pass of passes.cuh, as the kernels' names spell it.
type pass string

const (
	forwardPass pass = "forward"
	rowPass     pass = "rows"
	columnPass  pass = "columns"

	// These serve a backward pass that keeps the gradients of the scores.
	statisticsPass pass = "statistics"
	shortPass      pass = "short" // by columns, without statistics
	queryPass      pass = "queries"
)

func (of pass) byColumns() bool { return of == columnPass || of == shortPass }

// heads returns those that a pass writes: in a batch, and in all.
func (of pass) heads(p *problem.Problem) (heads, items int) {
	if heads = p.Heads; of.byColumns() {
		heads = p.KeyHeads
	}
	return heads, p.Items() / p.Heads * heads
}

//cuda:shared
const entryThreads = 128

// entryArgs is the argument of every kernel.
//
//cuda:shared
type entryArgs struct {
	source                              source
	parts, arrivals                     cuda.Ptr
	operands                            [roles]operand
	batch                               core.Batch[[roles][layout.MaxRank]int64]
	dropout                             problem.DropoutArgs
	nodes                               cuda.Ptr
	scale, slope, gain                  sparse.Scalar
	blocks, traversals, together, group divisor.Uint32
	turns, turnBits                     int32
	lanes, laneBits, width, valueWidth  int32
	score                               score.Kind
}

type operand struct {
	data                             cuda.Ptr
	headStride, rowStride, colStride int64 // in bytes
	pitch, size                      uint32
}

// numbered tells whether an operand has a value for each entry.
func (views *operandViews) numbered() bool {
	return views[roleBias].Present() || views[roleProbabilities].Present()
}

// segmentLength returns the most entries that a lane group takes. It is a power of two,
// so that a mask is cut in few ways.
func segmentLength(gpu *cuda.Device, p *problem.Problem, s structure, k kernel, items int) int {
	const threadsPerSM = 768
	entries := float64(p.Mask.Entries())
	share := entries * float64(items*k.lanes) / float64(gpu.SMs*threadsPerSM)
	// Short segments cost joins, and long ones leave the GPU idle at the end. The best
	// lie near the square root of a lane group's share of all entries, but reach 128 if the
	// share allows it, and leave a row of the mean length whole if it is short.
	fastest := max(5*math.Sqrt(share), share/16, min(0.7*share, 128), min(entries/float64(s.rows), 64), 16)
	// The partial sums take at most about twice the memory of the operands.
	operands := (p.Queries + p.Keys) * max(p.Width+p.ValueWidth, 1) * p.Q.Type.Size()
	leanest := entries * float64(k.partLen()*p.Q.Type.Compute().Size()) / float64(2*operands)
	if s.tiles == nil { // The plan of a pattern has room for two at each cut.
		leanest *= 2
	}
	return 1 << min(int(math.Round(math.Log2(max(fastest, leanest)))), 30)
}

// headsPerTraversal returns how many heads each traversal of the mask handles: just
// enough to fill a 128-byte line, so that more gathered rows stay in L2. If they would
// not stay anyway, or all fit, or locality keeps them there, it takes all, and reads the indices once.
func headsPerTraversal(gpu *cuda.Device, p *problem.Problem, of pass, s structure) int {
	heads, sharing, gathered := p.Heads, p.Group(), p.Keys
	if of.byColumns() {
		heads, sharing, gathered = p.KeyHeads, 1, p.Queries*p.Group()
	}
	if int64(s.rows)*int64(heads) > math.MaxInt32 {
		return 1
	}
	if of == statisticsPass {
		return heads
	}
	size, fewest := p.Q.Type.Size(), 1
	for fewest*p.ValueWidth*size%sparse.LineBytes != 0 {
		fewest *= 2
	}
	headBytes := gathered * (p.Width + p.ValueWidth) * size
	if heads%(fewest*sharing) != 0 || s.shortAndLocal || fewest*headBytes > 4*gpu.L2 || heads/sharing*headBytes < gpu.L2/4*3 {
		return heads
	}
	return fewest * sharing
}

// turnsFor returns how many short segments a lane group takes, in a pass that would have so many threads with one.
// A local pattern has its long rows among the short ones, so it takes turns only if they are rare.
func turnsFor(gpu *cuda.Device, of pass, s structure, k kernel, threads int) int {
	const leastThreadsPerSM, lowDegree = 2048, 8
	turns := min(k.turns, k.lanes)
	switch {
	case of == statisticsPass:
	case s.pattern.Entries == 0 || s.pattern.Local && !s.shortAndLocal:
		return 1
	case s.pattern.Local && s.pattern.Degree() > lowDegree:
		turns /= 2
	}
	return max(min(turns, threads/(gpu.SMs*leastThreadsPerSM)), 1)
}

// kernelFor returns the fastest kernel for a pass.
func kernelFor(p *problem.Problem, of pass, views *operandViews, s structure, modified bool) kernel {
	variants := entryVariants
	switch {
	case modified:
		variants = modifiedVariants
	case of == queryPass && s.shortAndLocal && p.ValueWidth >= 32:
		variants = lightVariants[1:] // Half as many lanes have twice as many rows in flight.
	case of == statisticsPass || of == queryPass:
		variants = lightVariants
	case of == shortPass:
		variants = shortVariants
	}
	return pickKernel(variants, p, views, s.tiles != nil || p.Mask.OnDevice())
}

// launch queues a pass.
func launch(c *core.Call, p *problem.Problem, of pass, views *operandViews, x extension) {
	rows := p.Queries
	if of.byColumns() {
		rows = p.Keys
	}
	if rows == 0 || c.Err() != nil {
		return
	}
	s := structureFor(c, p, of, views)
	k := kernelFor(p, of, views, s, x.serves(p))
	_, items := of.heads(p)
	queue := func(src source) { s.traverse(c, p, of, views, k, src, x) }
	switch {
	case of == statisticsPass:
		queue(source{segmentCount: uint32(rows)})
	case p.Mask.OnDevice():
		eachRound(c, p, s, items*k.lanes, queue)
	case s.tiles != nil:
		queue(sourceOfTiles(c, p.Mask, s, segmentLength(c.GPU(), p, s, k, items)))
	default:
		queue(sourceOfPattern(c, p, s, segmentLength(c.GPU(), p, s, k, items), x.want.Partial))
	}
}

// traverse queues the kernel of a pass, for the segments of src.
func (s structure) traverse(c *core.Call, p *problem.Problem, of pass, views *operandViews, k kernel, src source, x extension) {
	if c.Err() != nil {
		return
	}
	heads, items := of.heads(p)
	if of == queryPass {
		src.number = placesInColumns(c, p, views)
	} else if !views.numbered() { // Reading the numbers would be a waste.
		src.number = 0
	}
	// The segments of a turn are about as many as a block takes at once.
	together, others := headsPerTraversal(c.GPU(), p, of, s), int(src.segmentCount-src.singles)
	turnBits := bits.Len(uint(max(entryThreads/(k.lanes*together), 1))) - 1
	turns := min(turnsFor(c.GPU(), of, s, k, int(src.segmentCount)*items*k.lanes), others>>turnBits+1)
	slots := int(src.singles) + num.CeilDiv(others, turns<<turnBits)<<turnBits
	blocks := num.CeilDiv(slots*together*k.lanes, entryThreads)

	args := entryArgs{
		source: src, dropout: p.DropoutArgs(), scale: sparse.ScalarOf(p.Score.Scale), slope: sparse.ScalarOf(p.Score.Slope),
		blocks: divisor.NewUint32(blocks), traversals: divisor.NewUint32(heads / together),
		together: divisor.NewUint32(together), group: divisor.NewUint32(p.Group()),
		turns: int32(turns), turnBits: int32(turnBits),
		lanes: int32(k.lanes), laneBits: int32(bits.TrailingZeros(uint(k.lanes))), width: int32(p.Width), valueWidth: int32(p.ValueWidth), score: p.Score.Kind,
	}
	args.gain = sparse.ScalarOf(args.dropout.Gain)
	args.nodes = pointwise.Packed(c, p.Nodes).Ptr()
	args.operands, args.batch = views.device()
	if src.partCount > 0 {
		args.parts = c.Scratch(p.Q.Type.Compute(), items, int(src.partCount), k.partLen()).Ptr()
		args.arrivals = c.Counters(items * int(src.counterCount))
	}
	grid := cuda.Grid{Blocks: blocks * (items / together), Threads: entryThreads, Dependent: true}
	if name := k.nameOf(of, p.Q.Type); x.serves(p) {
		x.launch(c, p, name, grid, args)
	} else {
		core.Launch(c, &entriesKernels, name, grid, args)
	}
}

// device returns views for the arguments of a kernel.
func (views *operandViews) device() (operands [roles]operand, batch core.Batch[[roles][layout.MaxRank]int64]) {
	var batches [roles]layout.Layout
	for r, v := range views {
		if !v.Present() {
			continue
		}
		size := v.Type.Size()
		operands[r] = operand{
			data: v.Ptr(), rowStride: int64(v.Step(-2) * size), colStride: int64(v.Step(-1) * size),
			pitch: uint32(v.Step(-2) * size), size: uint32(size),
		}
		if v.Rank > 2 {
			operands[r].headStride, batches[r] = int64(v.Step(-3)*size), v.Leading(3)
		}
	}
	return operands, core.NewBatch[[roles][layout.MaxRank]int64](batches[:]...)
}
