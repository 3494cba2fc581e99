package blas

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/kernel/divisor"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
)

var matvecKernels cuda.Module

//cuda:shared
const (
	matvecLines  = 4 // packs in a tile; with 8 fewer warps fit, and small matrices leave lines empty
	matvecShared = 4 // vectors that meet a tile, where they share a matrix; a lane then has up to 32 sums
)

//cuda:shared
type matvecArgs struct {
	y, a, x, parts                 cuda.Ptr
	axes                           axes[[3]divisor.Int64, [3][layout.MaxRank]int]
	yStep, rowStep, colStep, xStep int
	results, cols, depth           int
	low, high                      int
	rows, strips, pieces, turns    divisor.Int64
	groups                         laneGroups
	alpha, beta                    float64
	xPacked                        bool
}

func matvecCUDA(call *core.Call, p *matvec) {
	const piecesPerLane = 8 // that matvec_finish loads at once
	args, shape, inPlace := newMatvecArgs(p), chooseMatvec(p), p.y.Same(p.x)
	args.groups = shape.groups
	args.strips, args.turns = divisor.NewInt64(num.CeilDiv(p.rows, shape.rows)), divisor.NewInt64(num.CeilDiv(p.as.group, matvecShared))
	strips := p.results() / p.as.group * args.strips.Value
	warps := func(pieces int) int { return shape.groups.warps(strips*pieces) * args.turns.Value }

	args.depth = pieceDepth(call.GPU(), warps(1), p.cols, shape.groups.lanes()*shape.cols, p.banded())
	pieces := num.CeilDiv(p.cols, args.depth)
	args.pieces = divisor.NewInt64(pieces)
	if pieces > 1 || inPlace {
		args.parts = call.Scratch(p.y.Type.Compute(), pieces, p.y.Len()).Ptr()
	}
	core.Launch(call, &matvecKernels, shape.kernel+p.y.Type.String(), warpGrid(warps(pieces)), args)
	if args.parts != 0 {
		args.groups = interleavedGroups(pieces / piecesPerLane)
		core.Launch(call, &matvecKernels, "matvec_finish_"+p.y.Type.String(), warpGrid(args.groups.warps(p.y.Len())), args)
	}
}

// matvecShape is a kernel, the size of its tiles, and the groups that take them.
type matvecShape struct {
	kernel     string
	rows, cols int
	groups     laneGroups
}

// chooseMatvec takes groups whose loads fill cache lines, and otherwise small ones,
// as each doubling costs a shuffle for every sum.
func chooseMatvec(p *matvec) matvecShape {
	const packsPerLine = 8
	pack, variant, tilesPerLane := packBytes/p.a.Type.Size(), "", 2
	if p.as.group > 1 {
		variant, tilesPerLane = "shared_", 4
	}
	if p.packed() {
		variant += "packed_"
	}
	if p.alongRows() {
		tiles := num.CeilDiv(p.cols, pack)
		lanes := max(min(tiles, packsPerLine), tiles/tilesPerLane)
		return matvecShape{"matvec_rows_" + variant, matvecLines, pack, adjacentGroups(lanes)}
	}
	lanes := warpLanes / min(num.CeilDiv(p.rows, pack), packsPerLine)
	if p.banded() { // More lanes share the slow tiles on the diagonal.
		lanes *= 2
	}
	return matvecShape{"matvec_cols_" + variant, pack, matvecLines, interleavedGroups(min(lanes, p.cols/matvecLines))}
}

func newMatvecArgs(p *matvec) matvecArgs {
	args := matvecArgs{
		y: p.y.Ptr(), a: p.a.Ptr(), x: p.x.Ptr(), axes: newAxes[[3]divisor.Int64, [3][layout.MaxRank]int](p.ys),
		yStep: p.yStep, rowStep: p.rowStep, colStep: p.colStep, xStep: p.xStep,
		results: p.results(), rows: divisor.NewInt64(p.rows), cols: p.cols, low: p.low, high: p.high, alpha: p.alpha, beta: p.beta,
	}
	for i, b := range []batching{p.ys, p.as, p.xs} {
		args.axes.group[i], args.axes.stride[i] = b.forKernel()
	}
	args.xPacked = p.xStep == 1 && args.x%packBytes == 0 && p.xs.aligned(packBytes/p.x.Type.Size())
	return args
}

// packed tells whether each line that a is read along starts a pack.
func (p *matvec) packed() bool {
	pack, lines, across := packBytes/p.a.Type.Size(), p.rows, p.rowStep
	if !p.alongRows() {
		lines, across = p.cols, p.colStep
	}
	return (lines == 1 || across%pack == 0) && p.a.Ptr()%packBytes == 0 && p.as.aligned(pack)
}
