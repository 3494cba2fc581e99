package blas

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cuda"
)

var matvecKernels cuda.Module

// These are the kernels' own figures.
const (
	matvecShared = 4 // vectors that meet a tile
)

var (
	matvecLines  = 4
	tuneWarps    = 256
	tuneRounds   = 8
	tuneRowTiles = 2
	tuneColLanes = 4
	tuneEnough   = 32
	tuneMod      = &matvecKernels
)

type matvecArgs struct {
	y, a, x, parts                 cuda.Ptr
	axes                           axes[[3]divisor, [3][core.MaxRank]int]
	yStep, rowStep, colStep, xStep int
	results, cols, depth           int
	low, high                      int
	rows, strips, pieces, turns    divisor
	teams                          teams
	alpha, beta                    float64
	aPacked, xPacked               bool
}

func matvecCUDA(call *core.Call, p *matvec) {
	args, pack := newMatvecArgs(p), packBytes/p.a.Type.Size()
	kernel, tileRows, tileCols := "matvec_rows_", matvecLines, pack
	args.teams = adjacentTeams(core.CeilDiv(p.cols, tuneRowTiles*pack))
	if !p.alongRows() {
		kernel, tileRows, tileCols = "matvec_cols_", pack, matvecLines
		// Short columns lie side by side, so more lanes still read whole cache lines.
		lanes := max(tuneColLanes, warpLanes/core.CeilDiv(p.rows, pack))
		args.teams = wovenTeams(min(lanes, p.cols/(tuneRowTiles*tileCols)))
	}
	if p.as.group > 1 {
		kernel += "shared_"
	}
	args.strips, args.turns = newDivisor(core.CeilDiv(p.rows, tileRows)), newDivisor(core.CeilDiv(p.as.group, matvecShared))
	strips := p.results() / p.as.group * args.strips.value
	warps := func(pieces int) int { return args.teams.warps(strips*pieces) * args.turns.value }

	args.depth = pieceDepth(call.GPU(), warps(1), p.cols, args.teams.lanes()*tileCols, p.y.Same(p.x))
	pieces := core.CeilDiv(p.cols, args.depth)
	args.pieces = newDivisor(pieces)
	twoSteps := pieces > 1 || p.y.Same(p.x)
	if twoSteps {
		args.parts = call.Scratch(p.y.Type.Compute(), pieces, p.y.Len()).Ptr()
	}
	core.Launch(call, tuneMod, kernel+p.y.Type.String(), warpGrid(warps(pieces)), args)
	if twoSteps {
		args.teams = wovenTeams(pieces / 8)
		core.Launch(call, tuneMod, "matvec_finish_"+p.y.Type.String(), warpGrid(args.teams.warps(p.y.Len())), args)
	}
}

// pieceDepth returns how much of a sum of the given length a team takes. Uncut,
// the sums would occupy so many warps, which take round terms at a time.
func pieceDepth(gpu *cuda.Device, warps, length, round int, uneven bool) int {
	const mostPieces = 4096
	pieces := min(core.CeilDiv(gpu.SMs*tuneWarps, warps), mostPieces)
	if !uneven && warps >= gpu.SMs*tuneEnough {
		pieces = 1
	}
	return max(core.CeilDiv(length, pieces*round), tuneRounds) * round
}

func newMatvecArgs(p *matvec) matvecArgs {
	args := matvecArgs{
		y: p.y.Ptr(), a: p.a.Ptr(), x: p.x.Ptr(), axes: newAxes[[3]divisor, [3][core.MaxRank]int](p.ys),
		yStep: p.yStep, rowStep: p.rowStep, colStep: p.colStep, xStep: p.xStep,
		results: p.results(), rows: newDivisor(p.rows), cols: p.cols, low: p.low, high: p.high, alpha: p.alpha, beta: p.beta,
	}
	for i, b := range []batching{p.ys, p.as, p.xs} {
		args.axes.group[i], args.axes.stride[i] = b.forKernel()
	}
	pack, along, across := packBytes/p.a.Type.Size(), p.colStep, p.rowStep
	if !p.alongRows() {
		along, across = across, along
	}
	args.aPacked = along == 1 && (across%pack == 0 || p.rows == 1 || p.cols == 1) && args.a%packBytes == 0 && p.as.aligned(pack)
	args.xPacked = p.xStep == 1 && args.x%packBytes == 0 && p.xs.aligned(pack)
	return args
}
