package attention

import (
	"math"
	"math/bits"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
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
	batch                              core.Batch[[roles][core.MaxRank]int64]
	dropout                            dropoutArgs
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
	packed := p.q.Type != num.Float64 && widest*size <= mostLanes*sparse.PackBytes
	for _, r := range inPacks {
		packed = packed && (!views[r].Present() || sparse.InPacks(views[r]))
	}

	k := entryKernel{columns: sparse.PackBytes / size, batch: 4}
	switch {
	case !packed:
		if k.name, k.columns = "any", 8; p.q.Type == num.Float64 {
			k.batch = 2
		}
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

// pieceLength returns the most entries that a group takes: so few that a piece is
// a small part of the time that the GPU needs for all.
func (k entryKernel) pieceLength(gpu *cuda.Device, entries, items int) int {
	const threadsPerSM, least, most = 768, 16, 4096
	share := float64(entries) * float64(items*k.lanes) / float64(gpu.SMs*threadsPerSM*entryTuning.Waves)
	return 1 << int(math.Log2(min(max(share, float64(entryTuning.Least)), most)))
}

var entryTuning = struct{ Waves, Least, Window, Together int }{4, 32, 512, 0}

// headsTogether returns how many of a pass's heads share a sweep. All of them
// read the indices once, and the whole of node-major rows. But fewer are better if
// only then the gathered rows stay in L2.
func (p *problem) headsTogether(gpu *cuda.Device, pass entryPass, pieces int) int {
	heads, sharing, gathered := p.heads, p.group(), p.keys
	if pass == columnPass {
		heads, sharing, gathered = p.keyHeads, 1, p.queries*p.group()
	}
	if int64(pieces)*int64(heads) > math.MaxInt32 {
		return 1
	}
	if entryTuning.Together > 0 {
		return min(entryTuning.Together, heads)
	}
	rowBytes := (p.width + p.valueWidth) * p.q.Type.Size()
	fit := gpu.L2 / max(gathered*rowBytes, 1)
	if fit == 0 || rowBytes < sparse.LineBytes {
		return heads
	}
	together := min(fit*sharing, heads)
	for heads%together != 0 {
		together--
	}
	return together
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
	fromTiles := p.mask.byTiles() && !views.numbered() && p.mask.clustered(c)
	k, items := p.pickEntryKernel(views, fromTiles), p.items()/p.heads*heads
	source := p.mask.entrySource(c, pieceKey{fromTiles, pass == columnPass, k.pieceLength(c.GPU(), p.mask.Entries(), items), entryTuning.Window})
	if c.Err() != nil {
		return
	}
	if !views.numbered() {
		source.number = 0
	}
	together := p.headsTogether(c.GPU(), pass, int(source.pieceCount))
	blocks := core.CeilDiv(int(source.pieceCount)*together*k.lanes, entryThreads)

	args := entryArgs{
		source: source, dropout: p.dropoutArgs(), scale: sparse.ScalarOf(p.scale), slope: sparse.ScalarOf(p.slope),
		blocks: divisorOf(blocks), sweeps: divisorOf(heads / together), together: divisorOf(together), group: divisorOf(p.group()),
		lanes: int32(k.lanes), laneBits: int32(bits.TrailingZeros(uint(k.lanes))), width: int32(p.width), valueWidth: int32(p.valueWidth), form: p.form,
	}
	args.gain = sparse.ScalarOf(args.dropout.gain)
	args.operands, args.batch = views.device()
	if source.partCount > 0 { // No pass sums more than two rows.
		args.parts = c.Scratch(p.q.Type.Compute(), items, int(source.partCount), k.lanes, 2*k.columns).Ptr()
		args.arrivals = c.Counters(items * int(source.counterCount))
	}
	grid := cuda.Grid{Blocks: blocks * (items / together), Threads: entryThreads, Early: true}
	core.Launch(c, &entriesKernels, "attention_"+string(pass)+"_"+k.name+"_"+p.q.Type.String(), grid, args)
}

// device returns views for the arguments of a kernel.
func (views *entryViews) device() (operands [roles]entryOperand, batch core.Batch[[roles][core.MaxRank]int64]) {
	var batches [roles]core.Layout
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
	return operands, core.NewBatch[[roles][core.MaxRank]int64](batches[:]...)
}
