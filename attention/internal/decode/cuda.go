package decode

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/edgewise-go/edgewise/attention/internal/masks"
	"github.com/edgewise-go/edgewise/attention/internal/problem"
	"github.com/edgewise-go/edgewise/attention/internal/staging"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/kernel/divisor"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

var decodeKernels cuda.Module

// role is a place among the operands of the kernels.
type role int32

//cuda:shared
const (
	roleQ role = iota
	roleK
	roleV
	roleOut
	roleLogSumExp
	roles
)

//cuda:shared
const (
	widest      = problem.MaxWidth
	chunkKeys   = 256 // of an invariant call. The bits depend on it
	mostWarps   = 4
	stages      = 3  // of a ring, of which two are in flight
	warpRows    = 16 // on the tensor cores
	rowBlocks   = 3  // on a multiprocessor, of the kernels without them
	joinThreads = 256
	partialHead = 4 // elements before the values of a partial result, which keeps those aligned
)

// startSteps is about how many steps a block could do in the time that it takes to start a tile.
const startSteps = 2

// variant is how a kernel for the tensor cores was compiled.
type variant struct {
	types  []num.Type
	width  int // the widest head that it takes
	keys   int // in a step
	blocks int // of mostWarps warps, that the registers of a multiprocessor hold
}

var halfPrecision = []num.Type{num.Float16, num.BFloat16}

//cuda:shared
var tileVariants = []variant{
	{halfPrecision, 64, 32, 3},
	{halfPrecision, 128, 32, 2},
	{halfPrecision, 256, 16, 2},
}

// joiner is how a kernel that joins split keys was compiled.
type joiner struct {
	types   []num.Type
	name    string
	columns int // of a thread
	batch   int // of partial results, that it loads at once
	blocks  int // of joinThreads, on a multiprocessor
}

var allTypes = []num.Type{num.Float32, num.Float64, num.Float16, num.BFloat16}

// The first takes few threads for a row. The second is for the long runs that one team must join.
//
//cuda:shared
var joinVariants = []joiner{
	{allTypes, "join", 4, 6, 4},
	{allTypes, "join_long", 1, 24, 2},
}

//cuda:shared
type decodeArgs struct {
	operands                                               [roles]operand
	pages                                                  pagesArgs
	ranges, positions, sinks, partials                     cuda.Ptr
	scale                                                  sparse.Scalar
	group, tileRows, blocks                                divisor.Uint32
	planes                                                 masks.Planes
	sequences, keyHeads, tokens, window, width, valueWidth uint32
	firstQuery                                             int32
	tiles                                                  uint32
	unitBits, startUnits, partialSize                      uint32
	invariant, inPacks                                     bool
	_                                                      [2]byte
}

// launch is a kernel, with the shape of its blocks.
type launch struct {
	name           string
	grid           cuda.Grid
	tileRows, keys int // of a block, and in a step
	columns        int // of a partial result
	resident       int // blocks on a multiprocessor
	tensorCores    bool
}

// pickLaunch lets only the type, the widths and the card decide the arithmetic.
func (p *call) pickLaunch(c *core.Call) launch {
	rows, t := p.Queries*p.Group(), p.Out.Type
	rowKernel, err := decodeKernels.Kernel(c.GPU(), "decode_rows_f32")
	if c.Fail(err); t.Size() != 2 || rowKernel.Target() < 80 {
		warps := min(rows, mostWarps)
		return launch{
			name: fmt.Sprint("rows_", t), grid: cuda.Grid{Threads: 32 * warps}, tileRows: warps, keys: 32,
			columns: 32 * num.CeilDiv(max(p.ValueWidth, 1), 32), resident: rowBlocks * mostWarps / warps,
		}
	}
	const mostBlocks, reserved = 8, 1024 // the latter is bytes of shared memory, for each block
	v := tileVariants[slices.IndexFunc(tileVariants, func(v variant) bool { return v.width >= max(p.Width, p.ValueWidth) })]
	warps := min(num.CeilDiv(rows, warpRows), mostWarps)
	grid := cuda.Grid{Threads: 32 * warps, Shared: stages * 2 * v.keys * v.width * t.Size()}
	return launch{
		name: fmt.Sprintf("tiles_%d_%v", v.width, t), grid: grid, tileRows: min(rows, warps*warpRows), keys: v.keys, columns: v.width,
		resident: min(v.blocks*mostWarps/warps, mostBlocks, (c.GPU().Shared+reserved)/(grid.Shared+reserved)), tensorCores: true,
	}
}

func (p *call) onCUDA(c *core.Call) {
	if p.Items()*p.Queries > math.MaxInt32 {
		c.Fail(errs.Shape("the heads have %d queries, and the limit is %d", p.Items()*p.Queries, math.MaxInt32))
		return
	}
	l, s := p.pickLaunch(c), staging.New(c)
	defer s.Finish()
	if p.stage(c, s, l); c.Err() != nil {
		return
	}
	args := p.args(c, l)
	tiles := p.sequences * p.KeyHeads * int(args.tiles)
	l.grid.Blocks, l.grid.Dependent = tiles, true

	unit, startUnits := l.keys, startSteps
	if p.Invariant {
		unit, startUnits = chunkKeys, 0
	}
	units, blocks := num.CeilDiv(p.window, unit)+startUnits, l.resident*c.GPU().SMs
	if l.tensorCores && l.tileRows <= warpRows {
		// Fewer blocks keep the memory as busy. A grid that fills shared memory was at times a quarter
		// slower, when it started beside the last blocks of the prior one.
		blocks = num.CeilDiv(3*blocks, 4)
	}
	args.startUnits = uint32(startUnits)
	if !p.splits(args, tiles, units, blocks) {
		p.launch(c, l, args)
		return
	}
	l.grid.Blocks = min(blocks, tiles*units)
	slots, partials := tiles+l.grid.Blocks, num.CeilDiv(l.grid.Blocks, tiles)+1
	if p.Invariant {
		slots, partials = tiles*units, units
	}
	args.blocks, args.unitBits = divisor.NewUint32(l.grid.Blocks), uint32(bits.TrailingZeros(uint(unit)))
	args.partials = c.Scratch(p.Out.Type.Compute(), slots, l.tileRows, int(args.partialSize)).Ptr()
	p.launch(c, l, args)
	p.join(c, args, partials)
}

// stage gives the operands four axes, and the rows of q and out the form that the kernel takes. A paged cache is never copied.
func (p *call) stage(c *core.Call, s staging.Staging, l launch) {
	for i, v := range p.operands() {
		r := role(i)
		if !v.Present() || p.paged() && (r == roleK || r == roleV) {
			continue
		}
		shape := []int{p.sequences, v.Size(-3), v.Size(-2), v.Size(-1)}
		switch _, merges := v.Reshape(shape...); {
		case r >= roleOut && !merges:
			*v = s.Out(*v, v.Type)
		case !merges || r == roleQ && v.Step(-1) != 1:
			*v = pointwise.Packed(c, *v)
		}
		v.Layout, _ = v.Reshape(shape...)
	}
	if l.tensorCores && p.Width > 0 {
		p.Q = s.PackedIn(p.Q)
	}
	if l.tensorCores && p.ValueWidth > 0 {
		p.Out = s.PackedOut(p.Out)
	}
}

// join queues the joining of the partial results, of which a row has about so many.
func (p *call) join(c *core.Call, args decodeArgs, partials int) {
	rows, v := p.Items()*p.Queries, joinVariants[0]
	teams := num.CeilDiv(partials, v.batch)
	if p.Invariant {
		if teams = 1; partials > v.batch && rows <= joinVariants[1].blocks*c.GPU().SMs {
			v = joinVariants[1]
		}
	} else if p.paged() && p.sequences > 1 {
		teams = num.CeilDiv(2*partials, v.batch) // Some sequences may be longer than the rest.
	}
	lanes := (int(args.partialSize) - partialHead) / v.columns
	grid := cuda.Grid{Blocks: rows, Threads: min(32*num.CeilDiv(teams*lanes, 32), joinThreads), Dependent: true}
	if grid.Threads >= 2*lanes {
		grid.Shared = grid.Threads * (v.columns + 2) * p.Out.Type.Compute().Size()
	}
	core.Launch(c, &decodeKernels, fmt.Sprintf("decode_%s_%v", v.name, p.Out.Type), grid, args)
}

// splits tells whether to split the keys evenly over the blocks that the card holds, given the
// most tiles and the most units of each that there can be.
func (p *call) splits(args decodeArgs, tiles, units, blocks int) bool {
	const (
		mostSequences = 1024 // as each warp reads all their lengths
		fewKeys       = 128  // which do not make up for a second launch
		waves         = 4    // of whole tiles, which even out by themselves
		smallScratch  = 64 << 20
	)
	// The tiles of a prompt are many and start longest first, while single tokens differ by any amount.
	full := tiles >= waves*blocks || p.Queries*p.Group() > warpRows && tiles >= blocks
	if full || p.sequences > mostSequences || p.window <= fewKeys || tiles*units >= math.MaxInt32 {
		return false
	}
	// An invariant call keeps a partial result for each chunk of the capacity, which must not outgrow the cache.
	scratch := tiles * units * int(args.tileRows.Value*args.partialSize) * p.Out.Type.Compute().Size()
	return !p.Invariant || units > 1 && scratch <= max((p.K.Len()+p.V.Len())*p.K.Type.Size(), smallScratch)
}

func (p *call) launch(c *core.Call, l launch, args decodeArgs) {
	if p.Modify.Present() {
		p.launchModified(c, l, args)
	} else {
		core.Launch(c, &decodeKernels, "decode_"+l.name, l.grid, args)
	}
}

func (p *call) args(c *core.Call, l launch) decodeArgs {
	args := decodeArgs{
		pages: pagesArgs{size: divisor.NewUint32(math.MaxInt32)}, ranges: p.ranges.Ptr(), positions: p.Modify.Positions.Ptr(), sinks: p.Sinks.Ptr(),
		scale: sparse.ScalarOf(p.Score.Scale), group: divisor.NewUint32(p.Group()), tileRows: divisor.NewUint32(l.tileRows),
		planes: p.planes, firstQuery: int32(p.Modify.FirstQuery),
		sequences: uint32(p.sequences), keyHeads: uint32(p.KeyHeads), tokens: uint32(p.Queries), window: uint32(p.window),
		width: uint32(p.Width), valueWidth: uint32(p.ValueWidth), tiles: uint32(num.CeilDiv(p.Queries*p.Group(), l.tileRows)),
		partialSize: uint32(partialHead + l.columns),
		invariant:   p.Invariant, inPacks: inPacks(p.K) && inPacks(p.V),
	}
	for i, v := range p.operands() {
		if v.Present() {
			args.operands[i] = operandOf(*v)
		}
	}
	if p.paged() {
		args.pages = p.step.args(c)
	}
	return args
}

// inPacks tells whether the rows of v are whole, aligned packs, and whole runs of a lane's four columns.
func inPacks(v core.View) bool {
	return v.Aligned(sparse.PackBytes) && v.Size(-1)*v.Type.Size()%sparse.PackBytes == 0 && v.Size(-1)%4 == 0
}
