package attention

import (
	"math"
	"math/bits"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

var entriesKernels cuda.Module

// entryPass is a pass of entries_passes.cuh, as the kernels' names spell it.
type entryPass string

const (
	forwardPass entryPass = "forward"
	rowPass     entryPass = "rows"
	columnPass  entryPass = "columns"
)

const entryThreads = 128

// entryArgs is the twin of the kernels' EntryArgs.
type entryArgs struct {
	source                             entrySource
	parts, arrivals                    cuda.Ptr
	operands                           [roles]entryOperand
	batch                              core.Batch[[roles][layout.MaxRank]int64]
	dropout                            dropoutArgs
	nodes                              cuda.Ptr
	scale, slope, gain                 sparse.Scalar
	blocks, sweeps, together, group    divisor
	lanes, laneBits, width, valueWidth int32
	form                               form
}

type entryOperand struct {
	data                             cuda.Ptr
	headStride, rowStride, colStride int64 // in bytes
	pitch, size                      uint32
}

// divisor lets a kernel divide by a multiplication and a shift.
type divisor struct{ value, inverse, shift, _ uint32 }

func divisorOf(n int) divisor {
	d, shift := uint64(n), bits.Len(uint(n-1))
	return divisor{value: uint32(n), inverse: uint32((1<<shift-d)<<32/d + 1), shift: uint32(shift)}
}

// entryKernel is a variant of entries.cu, and the size of its groups.
type entryKernel struct {
	name           string
	columns, batch int // of a lane; entries that a group takes at once
	lanes          int
}

// pickEntryKernel returns the fastest variant that can take views.
func (p *problem) pickEntryKernel(views *entryViews, fromTiles bool) entryKernel {
	const mostLanes = 32
	size, widest := p.q.Type.Size(), p.valueWidth
	inPacks := []role{roleV, roleOut, roleDOut, roleDV}
	if p.form != gat {
		widest, inPacks = max(widest, p.width), append(inPacks, roleQ, roleK, roleWeights, roleDQ, roleDK)
	}
	packed := p.q.Type != num.Float64 && (p.form == gat || widest*size <= mostLanes*sparse.PackBytes)
	for _, r := range inPacks {
		packed = packed && (!views[r].Present() || sparse.InPacks(views[r]))
	}

	k := entryKernel{columns: sparse.PackBytes / size, batch: 4}
	switch {
	case !packed:
		if k.name, k.columns = "any", 8; p.q.Type == num.Float64 {
			k.batch = 2
		}
	case p.form == gat && p.q.Type == num.Float32 && widest > 8*k.columns:
		k.name, k.columns = "widegat", 8
	case p.form == gat:
		k.name, k.batch = "gat", 8
	case p.form == gatv2:
		k.name = "gatv2"
	case fromTiles || p.dropout > 0 || views.numbered():
		k.name = "dot"
	default:
		k.name = "plain"
	}
	k.lanes = sparse.LanesFor(widest, k.columns, k.batch, mostLanes)
	return k
}

// numbered tells whether an operand has a value for each entry.
func (views *entryViews) numbered() bool {
	return views[roleBias].Present() || views[roleProbabilities].Present()
}

// partLen is the room for the sum of a piece: no pass sums more than two rows.
func (k entryKernel) partLen() int { return k.lanes * 2 * k.columns }

// pieceLength returns the most entries that a group takes. It is a power of two,
// so that a mask is cut in few ways.
func (p *problem) pieceLength(gpu *cuda.Device, k entryKernel, rows, items int) int {
	const threadsPerSM = 768
	entries := float64(p.mask.Entries())
	share := entries * float64(items*k.lanes) / float64(gpu.SMs*threadsPerSM)
	// Short pieces cost joins, and long ones leave the GPU idle at the end. The best
	// lie near the root of a group's share of all, and spare a mean row if it is short.
	fastest := max(5*math.Sqrt(share), share/16, min(entries/float64(rows), 64), 16)
	// The sums of the pieces take about twice the operands at most.
	operands := (p.queries + p.keys) * max(p.width+p.valueWidth, 1) * p.q.Type.Size()
	leanest := entries * float64(k.partLen()*p.q.Type.Compute().Size()) / float64(2*operands)
	return 1 << min(int(math.Round(math.Log2(max(fastest, leanest)))), 30)
}

// headsTogether returns how many of a pass's heads share a sweep. The fewest that
// use whole cache lines leave the most gathered rows in the caches. Where none
// stay, or neighbours keep them there anyway, all heads read the indices once.
func (p *problem) headsTogether(gpu *cuda.Device, pass entryPass, s entryStructure) int {
	heads, sharing, gathered := p.heads, p.group(), p.keys
	if pass == columnPass {
		heads, sharing, gathered = p.keyHeads, 1, p.queries*p.group()
	}
	if int64(s.rows)*int64(heads) > math.MaxInt32 {
		return 1
	}
	size, fewest := p.q.Type.Size(), 1
	for fewest*p.valueWidth*size%sparse.LineBytes != 0 {
		fewest *= 2
	}
	if heads%(fewest*sharing) != 0 || s.shortAndLocal || gathered*fewest*(p.width+p.valueWidth)*size > 4*gpu.L2 {
		return heads
	}
	return fewest * sharing
}

// launchEntries queues a pass.
func (p *problem) launchEntries(c *core.Call, pass entryPass, views *entryViews) {
	heads, rows := p.heads, p.queries
	if pass == columnPass {
		heads, rows = p.keyHeads, p.keys
	}
	if rows == 0 || c.Err() != nil {
		return
	}
	s := p.structureFor(c, pass, views)
	k, items := p.pickEntryKernel(views, s.tiles != nil), p.items()/p.heads*heads
	source := p.mask.entrySource(c, s, p.pieceLength(c.GPU(), k, rows, items))
	if c.Err() != nil {
		return
	}
	if !views.numbered() { // Reading the numbers would be a waste.
		source.number = 0
	}
	together := p.headsTogether(c.GPU(), pass, s)
	blocks := num.CeilDiv(int(source.pieceCount)*together*k.lanes, entryThreads)

	args := entryArgs{
		source: source, dropout: p.dropoutArgs(), scale: sparse.ScalarOf(p.scale), slope: sparse.ScalarOf(p.slope),
		blocks: divisorOf(blocks), sweeps: divisorOf(heads / together), together: divisorOf(together), group: divisorOf(p.group()),
		lanes: int32(k.lanes), laneBits: int32(bits.TrailingZeros(uint(k.lanes))), width: int32(p.width), valueWidth: int32(p.valueWidth), form: p.form,
	}
	args.gain = sparse.ScalarOf(args.dropout.gain)
	args.nodes = pointwise.Packed(c, p.nodes).Ptr()
	args.operands, args.batch = views.device()
	if source.partCount > 0 {
		args.parts = c.Scratch(p.q.Type.Compute(), items, int(source.partCount), k.partLen()).Ptr()
		args.arrivals = c.Counters(items * int(source.counterCount))
	}
	grid := cuda.Grid{Blocks: blocks * (items / together), Threads: entryThreads, Early: true}
	core.Launch(c, &entriesKernels, "attention_"+string(pass)+"_"+k.name+"_"+p.q.Type.String(), grid, args)
}

// device returns views for the arguments of a kernel.
func (views *entryViews) device() (operands [roles]entryOperand, batch core.Batch[[roles][layout.MaxRank]int64]) {
	var batches [roles]layout.Layout
	for r, v := range views {
		if !v.Present() {
			continue
		}
		size := v.Type.Size()
		operands[r] = entryOperand{
			data: v.Ptr(), rowStride: int64(v.Step(-2) * size), colStride: int64(v.Step(-1) * size),
			pitch: uint32(v.Step(-2) * size), size: uint32(size),
		}
		if v.Rank > 2 {
			operands[r].headStride, batches[r] = int64(v.Step(-3)*size), v.Leading(3)
		}
	}
	return operands, core.NewBatch[[roles][layout.MaxRank]int64](batches[:]...)
}
